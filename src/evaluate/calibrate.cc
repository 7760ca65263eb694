#include "likeness/calibrate.h"

#include <algorithm>
#include <format>

#include "core/calendar.h"
#include "engine/parts.h"
#include "evaluate/calibration.h"

namespace likeness {
namespace {

// The crowd stands for the people of each gallery.
std::vector<CalibrationReport::Change> Changes(const Engine& engine, const Crowd& crowd,
                                               const CrowdScores& scores,
                                               const Outcome<ThresholdRule>& before,
                                               const ThresholdRule& after) {
  Engine::Parts& parts = engine.parts();
  const auto census = [&](std::size_t people) {
    std::vector<Eigen::Index> firsts;
    for (Eigen::Index i = 0; i < crowd.plain.rows(); ++i) {
      if (crowd.owners[i] == firsts.size() && firsts.size() < std::min(people, kCensusPeople))
        firsts.push_back(i);
    }
    return Site::Measure(parts.judge.comparator(),
                         crowd.with_mirror(firsts, Eigen::placeholders::all));
  };
  const std::optional<double> rate = engine.options().false_accept_rate;
  std::vector<CalibrationReport::Change> changes;
  for (const std::size_t people : {0, 10, 100, 1000}) {
    const auto setting = [&](const ThresholdRule& rule) {
      CalibrationReport::Setting result = {
          people == 0 ? rule.ToVerify(rate) : rule.ToSearch(rate, people, people, census(people))};
      if (!scores.genuine().empty()) result.true_accepts = scores.Accepted(result.threshold.score);
      return result;
    };
    changes.push_back(
        {people, before ? std::optional(setting(*before)) : std::nullopt, setting(after)});
  }
  return changes;
}

}  // namespace

CalibrationReport Calibrate(const Engine& engine, std::span<const PersonPhotos> people,
                            const CalibrateOptions& options, const Progress& progress) {
  Engine::Parts& parts = engine.parts();
  const ModelInfo& model = engine.model();
  const bool for_gallery = !engine.options().gallery.empty();
  const bool for_pack = !for_gallery || !model.calibrated;
  if (for_pack && ModelLibrary::IsPublished(model.name)) {
    throw Error(
        ErrorCode::kInvalidArgument,
        std::format(
            "the pack '{}' keeps its own calibration. Name a gallery to store the site's with.",
            model.name));
  }
  // Nothing is cached, since these may be people who will ask to be erased.
  const Crowd crowd = EmbedCrowd(engine, SampleCrowd(people), progress);
  const CrowdScores scores(parts.judge.comparator(), crowd,
                           for_pack ? ImpostorCurve::kFewestPeople : CrowdScores::kFewestPeople);

  // A calibration that can no longer be used leaves nothing to compare with.
  const auto before = Attempt([&] { return parts.roster.Rule(); });
  const double rate = model.calibrated ? parts.judge.rule().verify_rate : kUsualVerifyRate;
  ThresholdRule rule = for_pack ? scores.FitRule(rate) : parts.judge.rule();
  if (for_pack && !options.dry_run) {
    Scoring scoring = Scoring::Load(Pack(model.folder));
    scoring.rule = rule;
    scoring.Save(model);
  }
  if (for_gallery) {
    SiteCalibration& site = rule.calibration.emplace(scores.FitSite(rule.curve));
    site.fitted_at = IsoTime(std::chrono::system_clock::now());
    site.comparator = parts.judge.comparator_id();
    if (!options.dry_run)
      parts.enroller.Transact([&](Store& store) { store.SetCalibration(ToText(site)); });
  }
  return {.people = crowd.people(),
          .photos = crowd.owners.size(),
          .failures = crowd.failures,
          .set_aside = scores.set_aside(),
          .for_pack = for_pack,
          .for_gallery = for_gallery,
          .supported_rate = scores.SupportedRate(),
          .changes = Changes(engine, crowd, scores, before, rule)};
}

bool ResetCalibration(const Engine& engine) {
  const std::unique_ptr<Store> store = OpenStore(engine.options().place());
  const bool had = !store->Calibration().empty();
  if (had) store->Transact([&] { store->SetCalibration(""); });
  return had;
}

}  // namespace likeness
