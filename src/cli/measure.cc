// evaluate and calibrate.

#include <format>

#include "cli/commands.h"
#include "cli/common.h"
#include "likeness/evaluate.h"

namespace likeness::cli {
namespace {

// A photo with no face is part of the measurement. A file that cannot be read is the user's to fix.
int ReportFailures(const std::vector<PhotoFailure>& failures, Console& console) {
  int status = kDone;
  for (const auto& [photo, error] : failures) {
    if (error.code() == ErrorCode::kNoFace) {
      console.Note(error.what());
    } else {
      console.Fail(error, {{"photo", photo}});
      status = kFailed;
    }
  }
  return status;
}

Json ToJson(const LivenessReport::Tally& tally) {
  return {{"photos", tally.photos},
          {"accepted", tally.accepted},
          {"without_face", tally.without_face},
          {"too_close", tally.too_close}};
}

int EvaluateLivenessIn(const std::string& folder, const Arguments& arguments, Console& console) {
  const Engine engine = OpenEngine(arguments, Needs::kPhotosOnly, console);
  const LivenessReport report = EvaluateLiveness(engine, folder, console.progress());
  const int status = ReportFailures(report.failures, console);
  Json object = {{"apcer", nullptr},
                 {"bpcer", nullptr},
                 {"live", ToJson(report.live)},
                 {"attacks", Json::object()},
                 {"model", engine.model().name}};
  Lines lines;
  const auto add = [&](const std::string& measure, std::size_t errors,
                       const LivenessReport::Tally& tally) {
    const double rate = static_cast<double>(errors) / static_cast<double>(tally.photos);
    lines.push_back(std::format("{}: {} of {} ({:.2f}%); {} with no face, {} too close", measure,
                                Count(errors, ""), Count(tally.photos, ""), 100 * rate,
                                tally.without_face, tally.too_close));
    return Json(Rounded(rate, 6));
  };
  for (const auto& [kind, tally] : report.attacks) {
    object["attacks"][kind] = ToJson(tally);
    // The worst kind counts, as in ISO/IEC 30107-3. Null is less than any number.
    object["apcer"] =
        std::max(object["apcer"],
                 add(std::format("Attacks accepted (APCER) in {}", kind), tally.accepted, tally));
  }
  if (const auto& live = report.live; live.photos > 0) {
    object["bpcer"] = add("Live people rejected (BPCER)", live.photos - live.accepted, live);
  }
  console.Print(object, lines);
  return status;
}

}  // namespace

int RunEvaluate(const Arguments& arguments, Console& console) {
  if (arguments.from) return EvaluateLivenessIn(*arguments.from, arguments, console);
  if (arguments.pairs.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                "give --pairs FILE and --images DIR, or --liveness DIR.");
  }
  const std::vector<PhotoPair> pairs = ReadPairs(arguments.pairs, arguments.folder);
  const Engine engine = OpenEngine(arguments, Needs::kPhotosOnly, console);
  const PairsReport report = EvaluatePairs(engine, pairs, console.progress());
  const int status = ReportFailures(report.failures, console);

  Json object = {{"accuracy", Rounded(report.accuracy, 6)},
                 {"standard_error", Rounded(report.standard_error, 6)},
                 {"pairs", pairs.size()},
                 {"same_pairs", report.same_pairs},
                 {"different_pairs", report.different_pairs},
                 {"failed_pairs", report.failed_pairs},
                 {"model", engine.model().name}};
  for (const auto& [accuracy, threshold] : report.folds) {
    object["folds"].push_back(
        {{"accuracy", Rounded(accuracy, 6)}, {"threshold", RoundedScore(threshold)}});
  }
  Lines lines = {
      std::format("Accuracy of {}: {:.2f}% (standard error {:.2f}), on {} in {} folds",
                  engine.model().name, 100 * report.accuracy, 100 * report.standard_error,
                  Count(pairs.size(), "pair"), report.folds.size()),
      std::format("Counted as wrong for want of a face: {}", Count(report.failed_pairs, "pair"))};
  if (const auto& decisions = report.decisions) {
    object["verify"] = {{"true_accepts", decisions->true_accepts},
                        {"false_accepts", decisions->false_accepts}};
    object["verify"].update(ToJson(decisions->threshold));
    lines.push_back(std::format(
        "`verify` accepts {} of {} and {} of {} ({})", Count(decisions->true_accepts, ""),
        Count(report.same_pairs, "true pair"), Count(decisions->false_accepts, ""),
        Count(report.different_pairs, "false pair"), Describe(decisions->threshold)));
  }
  console.Print(object, lines);
  return status;
}

int RunCalibrate(const Arguments& arguments, Console& console) {
  const std::vector<PersonPhotos> people = ListPeoplePhotos(arguments.folder);
  const Engine engine = OpenEngine(arguments, Needs::kPhotosOnly, console);
  const CalibrationReport report = Calibrate(engine, people, console.progress());
  const int status = ReportFailures(report.failures, console);
  Json object = {
      {"model", engine.model().name}, {"people", report.people}, {"photos", report.photos}};
  object.update(ToJson(report.threshold));
  console.Print(
      object, {std::format("Calibrated {} on {} of {} ({})", engine.model().name,
                           Count(report.photos, "photo"), Count(report.people, "person", "people"),
                           Describe(report.threshold))});
  return status;
}

}  // namespace likeness::cli
