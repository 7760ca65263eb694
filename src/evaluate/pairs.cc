#include <algorithm>
#include <cmath>

#include "evaluate/folds.h"
#include "evaluate/main_faces.h"
#include "likeness/evaluate.h"

namespace likeness {
namespace {

// A pair that Engine::Verify would refuse to judge is not accepted.
void CountDecision(const Engine& engine, const EmbeddedFace& a, const EmbeddedFace& b, bool same,
                   std::optional<PairsReport::Decisions>& decisions) {
  const auto [verdict, error] = Attempt([&] { return engine.Verify(a, b); });
  if (error || a.face.contested || b.face.contested) return;
  if (!decisions) decisions = {.threshold = verdict.threshold};
  if (verdict.match) ++(same ? decisions->true_accepts : decisions->false_accepts);
}

}  // namespace

PairsReport EvaluatePairs(const Engine& engine, std::span<const PhotoPair> pairs,
                          const Progress& progress) {
  std::vector<std::filesystem::path> photos;
  for (const PhotoPair& pair : pairs) photos.insert(photos.end(), {pair.a, pair.b});
  std::ranges::sort(photos);
  photos.erase(std::ranges::unique(photos).begin(), photos.end());
  MainFaces embedded = EmbedMainFaces(engine, photos, progress);
  const auto face = [&](const std::filesystem::path& photo) -> const std::optional<EmbeddedFace>& {
    return embedded.faces[std::ranges::lower_bound(photos, photo) - photos.begin()];
  };

  PairsReport report;
  report.failures = std::move(embedded.failures);
  std::vector<ScoredPair> scored;
  for (const PhotoPair& pair : pairs) {
    ++(pair.same ? report.same_pairs : report.different_pairs);
    scored.push_back({std::nullopt, pair.same, pair.fold});
    const auto& a = face(pair.a);
    const auto& b = face(pair.b);
    if (a && b) {
      scored.back().score = engine.Score(*a, *b);
      CountDecision(engine, *a, *b, pair.same, report.decisions);
    } else {
      ++report.failed_pairs;
    }
  }

  report.folds = CrossValidate(std::move(scored));
  const auto count = static_cast<double>(report.folds.size());
  for (const auto& fold : report.folds) report.accuracy += fold.accuracy / count;
  double squares = 0;
  for (const auto& fold : report.folds) squares += std::pow(fold.accuracy - report.accuracy, 2);
  report.standard_error = std::sqrt(squares / (count - 1) / count);
  return report;
}

}  // namespace likeness
