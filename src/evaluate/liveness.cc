#include <format>

#include "core/pattern.h"
#include "engine/parts.h"
#include "likeness/evaluate.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLive = R"(live|real|genuine|bona.?fide|client.*)";
constexpr const char* kAttack = R"((attack|spoof|fake|print|screen|replay|mask|impost[eo]r).*)";

}  // namespace

LivenessReport EvaluateLiveness(const Engine& engine, const fs::path& folder,
                                const Progress& progress) {
  const Analyzer& analyzer = engine.parts().analyzer;
  std::ignore = analyzer.liveness();
  LivenessReport report;
  std::vector<std::pair<fs::path, LivenessReport::Tally*>> photos;
  for (const PersonPhotos& kind : ListPeoplePhotos(folder)) {
    const bool live = !Match(kLive, kind.name).empty();
    if (!live && Match(kAttack, kind.name).empty()) {
      throw Error(
          ErrorCode::kInvalidData,
          std::format(
              "it is unclear whether '{}' is live or an attack. Lay '{}' out as live/ and attack/.",
              kind.name, folder.string()));
    }
    for (const fs::path& photo : kind.photos) {
      photos.emplace_back(photo, live ? &report.live : &report.attacks[kind.name]);
    }
  }
  const auto check = [&](std::size_t i) {
    return Attempt([&] { return analyzer.CheckMainFace(photos[i].first); });
  };
  ParallelMap(photos.size(), engine.options().threads, check,
              [&](std::size_t i, const Outcome<std::optional<Liveness>>& outcome) {
                const auto& [photo, tally] = photos[i];
                const std::optional<Liveness> liveness = outcome.value_or(std::nullopt);
                ++tally->photos;
                if (!outcome) report.failures.push_back({photo, outcome.error()});
                if (!liveness) ++tally->without_face;
                if (liveness && !liveness->score) ++tally->too_close;
                if (liveness && liveness->live) ++tally->accepted;
                if (progress) progress(i + 1, photos.size());
              });
  return report;
}

}  // namespace likeness
