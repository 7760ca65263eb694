#include "likeness/calibrate.h"

#include <format>

#include "cli/commands.h"
#include "cli/common.h"
#include "report/tables.h"

namespace likeness::cli {
namespace {

using Setting = CalibrationReport::Setting;

// A pack of the user's that is named alone is calibrated alone.
Engine OpenToCalibrate(const Arguments& arguments, Console& console) {
  const EngineOptions& options = arguments.engine;
  const bool pack_alone = options.gallery.empty() && !options.model.empty() &&
                          !ModelLibrary::IsPublished(options.model);
  return OpenEngine(arguments,
                    pack_alone && !arguments.reset ? Needs::kPhotosOnly : Needs::kGallery, console);
}

Json SettingJson(const Setting& setting) {
  Json object = ToJson(setting.threshold);
  object["true_accept_rate"] =
      setting.true_accepts ? Json(Rounded(*setting.true_accepts, 6)) : Json();
  return object;
}

std::string ToText(const std::optional<Setting>& setting) {
  if (!setting) return "-";
  return std::format(
      "{:.3f}{}{}", setting->threshold.score,
      setting->true_accepts ? std::format(" ({})", Percent(*setting->true_accepts)) : "",
      setting->threshold.extrapolated ? ", extrapolated" : "");
}

}  // namespace

int RunCalibrate(const Arguments& arguments, Console& console) {
  if (arguments.reset) {
    const bool had = ResetCalibration(OpenToCalibrate(arguments, console));
    console.Print({{"reset", had}}, {had ? "The gallery has its pack's own thresholds again"
                                         : "The gallery had no calibration"});
    return kDone;
  }
  if (arguments.source.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                "give a folder with one for each person. Run `likeness calibrate --help`.");
  }
  const std::vector<PersonPhotos> people = ListPeoplePhotos(arguments.source);
  const Engine engine = OpenToCalibrate(arguments, console);
  const CalibrationReport report =
      Calibrate(engine, people, {arguments.dry_run}, console.progress());
  const int status = ReportFailures(report.failures, console);

  const std::string& model = engine.model().name;
  const std::string gallery = engine.options().place().name();
  Json object = {{"model", model},
                 {"people", report.people},
                 {"photos", report.photos},
                 {"dry_run", arguments.dry_run},
                 {"pack", report.for_pack},
                 {"gallery", report.for_gallery ? Json(gallery) : Json()},
                 {"supported_rate", report.supported_rate},
                 {"set_aside", Json::array()}};
  object.update(ToJson(report.changes.front().after.threshold));
  Lines lines = {std::format("Measured {} on {} of {}, which show rates down to {} comparisons",
                             model, Count(report.photos, "photo"),
                             Count(report.people, "person", "people"),
                             Odds(report.supported_rate))};
  for (const auto& [a, b, score] : report.set_aside) {
    object["set_aside"].push_back(
        {{"photos", {a.string(), b.string()}}, {"score", RoundedScore(score)}});
    lines.push_back(std::format("Set aside as one person, or twins: {} and {} (score {:.2f})",
                                a.string(), b.string(), score));
  }
  const char* stored = arguments.dry_run ? "A dry run: not stored" : "Stored";
  if (report.for_pack) lines.push_back(std::format("{} with the pack {}", stored, model));
  if (report.for_gallery) lines.push_back(std::format("{} with the gallery {}", stored, gallery));

  TextTable table = {"Thresholds, and the share of these photos' true pairs that reach them",
                     {"Decision", "Strangers pass", "Before", "After"}};
  for (const auto& [among, before, after] : report.changes) {
    object["changes"].push_back({{"decision", among == 0 ? "verify" : "identify"},
                                 {"people", std::max<std::size_t>(among, 1)},
                                 {"before", before ? SettingJson(*before) : Json()},
                                 {"after", SettingJson(after)}});
    table.rows.push_back({among == 0 ? "Verify" : "Search among " + Count(among, ""),
                          Odds(after.threshold.false_accept_rate), ToText(before), ToText(after)});
  }
  std::ranges::move(table.Lines(), std::back_inserter(lines));
  console.Print(object, lines);
  return status;
}

}  // namespace likeness::cli
