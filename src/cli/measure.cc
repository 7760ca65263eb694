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

}  // namespace

int RunEvaluate(const Arguments& arguments, Console& console) {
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
