#include "evaluate/liveness.h"

#include <format>

#include "core/pattern.h"
#include "engine/parts.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLive = R"(live|real|genuine|bona.?fide|client.*)";
constexpr const char* kAttack = R"((attack|spoof|fake|print|screen|replay|mask|impost[eo]r).*)";

}  // namespace

std::vector<LivenessPhoto> ListLivenessPhotos(const fs::path& folder) {
  std::vector<LivenessPhoto> photos;
  for (const PersonPhotos& kind : ListPeoplePhotos(folder)) {
    const bool live = !Match(kLive, kind.name).empty();
    if (!live && Match(kAttack, kind.name).empty()) {
      throw Error(
          ErrorCode::kInvalidData,
          std::format(
              "it is unclear whether '{}' is live or an attack. Lay '{}' out as live/ and attack/.",
              kind.name, folder.string()));
    }
    for (const fs::path& photo : kind.photos) photos.push_back({photo, kind.name, live});
  }
  return photos;
}

LivenessReport MeasureLiveness(const Engine& engine, std::span<const LivenessPhoto> photos,
                               const Progress& progress) {
  const Analyzer& analyzer = engine.parts().analyzer;
  LivenessReport report;
  const auto check = [&](std::size_t i) {
    return Attempt([&] { return analyzer.CheckMainFace(photos[i].photo); });
  };
  ParallelMap(photos.size(), engine.options().threads, check,
              [&](std::size_t i, const Outcome<std::optional<Liveness>>& outcome) {
                const auto& [photo, kind, live] = photos[i];
                LivenessReport::Tally& tally = live ? report.live : report.attacks[kind];
                const std::optional<Liveness> liveness = outcome.value_or(std::nullopt);
                ++tally.photos;
                if (!outcome) report.failures.push_back({photo, outcome.error()});
                if (!liveness) ++tally.without_face;
                if (liveness && !liveness->score) ++tally.too_close;
                if (liveness && liveness->live) ++tally.accepted;
                if (progress) progress(i + 1, photos.size());
              });
  return report;
}

LivenessReport EvaluateLiveness(const Engine& engine, const fs::path& folder,
                                const Progress& progress) {
  std::ignore = engine.parts().analyzer.liveness();
  return MeasureLiveness(engine, ListLivenessPhotos(folder), progress);
}

}  // namespace likeness
