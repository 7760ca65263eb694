#include "likeness/train.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <format>
#include <utility>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/signals.h"
#include "likeness/evaluate.h"
#include "report/training.h"

namespace likeness::cli {
namespace {

void Show(const TrainingProgress& progress, Console& console) {
  constexpr std::array kStages = {"finding faces", "training", "measuring"};
  std::string stage = kStages.at(std::to_underlying(progress.stage));
  if (progress.seconds_left) {
    stage = std::format("{:%T} left", std::chrono::seconds(std::llround(*progress.seconds_left)));
  }
  if (const auto& check = progress.check; check && check->step > 0) {
    console.Note(std::format("step {} of {}: loss {:.4f}, validation error {}; {}", check->step,
                             progress.total, check->training_loss, Percent(check->validation_error),
                             stage));
  }
  console.ShowStage(stage, progress.done, progress.total);
}

Json ToJson(const TrainingSummary::Part& part) {
  return {{"people", part.people}, {"photos", part.photos}};
}

Json OrNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json OfSteps(const TrainingSummary& summary) {
  Json object = {{"planned_steps", summary.planned_steps},
                 {"steps", summary.steps},
                 {"best_step", summary.best_step},
                 {"images_per_second", Rounded(summary.images_per_second, 1)},
                 {"export_difference", OrNull(summary.export_difference)}};
  for (const auto& [step, training, validation, error] : summary.checks) {
    object["checks"].push_back({{"step", step},
                                {"training_loss", step == 0 ? Json() : Json(Rounded(training, 6))},
                                {"validation_loss", Rounded(validation, 6)},
                                {"validation_error", Rounded(error, 6)}});
  }
  return object;
}

Json OfParts(const TrainingSummary& summary) {
  Json object = {{"pairs", summary.pairs}};
  for (const auto& [name, values, dimensions, weight, iterations, converged] : summary.parts) {
    object["parts"].push_back({{"name", name},
                               {"values", values},
                               {"dimensions", dimensions},
                               {"weight", Rounded(weight, 4)},
                               {"iterations", iterations},
                               {"converged", converged}});
  }
  return object;
}

Json ToJson(const TrainingSummary& summary) {
  constexpr std::array kEndings = {"finished", "no_gain", "out_of_time"};
  Json object = {{"name", summary.pack.name},
                 {"folder", summary.pack.folder},
                 {"base", summary.base},
                 {"error_before", OrNull(summary.error_before)},
                 {"error_after", summary.error_after},
                 {"worse", summary.worse()},
                 {"seed", summary.seed},
                 {"ending", kEndings.at(std::to_underlying(summary.ending))},
                 {"seconds", Rounded(summary.seconds, 1)}};
  if (summary.calibration) {
    object.update(cli::ToJson(summary.calibration->threshold));
    object["true_accept_rate"] = Rounded(summary.calibration->true_accepts, 6);
  } else {
    object["keeps_base_liveness"] = summary.keeps_base_liveness;
  }
  object.update(summary.parts.empty() ? OfSteps(summary) : OfParts(summary));
  object["training"] = ToJson(summary.training);
  object["validation"] = ToJson(summary.validation);
  object["held_out"] = ToJson(summary.held_out);
  return object;
}

}  // namespace

int RunTrain(TrainingMethod method, const Arguments& arguments, Console& console) {
  if (!arguments.report.empty()) CheckReportFile(arguments.report);
  std::atomic<bool> stopped = false;
  const StopOnSignals signals([&] { stopped = true; });
  const TrainOptions options = {.method = method,
                                .name = arguments.name,
                                .recipe = arguments.recipe,
                                .metric = arguments.metric_recipe,
                                .resume = arguments.resume,
                                .images = arguments.dataset.images,
                                .labels = arguments.dataset.labels,
                                .cache = arguments.no_cache ? "" : DefaultCacheFolder(),
                                .model = arguments.engine.model,
                                .threads = arguments.engine.threads};
  const TrainingSummary summary =
      Train(arguments.source, options, [&](const TrainingProgress& progress) {
        Show(progress, console);
        return !stopped;
      });
  const int status = ReportFailures(summary.failures, console);

  const std::filesystem::path report = summary.pack.folder / "training.html";
  WriteReport(summary, report);
  Json object = ToJson(summary);
  object["report"] = report;
  Lines lines = Headlines(summary);
  lines.push_back("Report: " + report.string());
  lines.push_back("Use it with --model " + summary.pack.name);
  if (!summary.parts.empty()) lines.append_range(Table(summary).Lines());
  console.Print(object, lines);
  if (!arguments.report.empty()) WriteReport(summary, arguments.report);
  return status;
}

}  // namespace likeness::cli
