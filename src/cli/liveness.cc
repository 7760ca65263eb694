// evaluate --liveness.

#include <format>

#include "cli/commands.h"
#include "cli/common.h"
#include "likeness/evaluate.h"

namespace likeness::cli {
namespace {

Json ToJson(const LivenessReport::Tally& tally) {
  return {{"photos", tally.photos},
          {"accepted", tally.accepted},
          {"without_face", tally.without_face},
          {"too_close", tally.too_close}};
}

}  // namespace

int RunEvaluateLiveness(const std::string& folder, const Arguments& arguments, Console& console) {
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

}  // namespace likeness::cli
