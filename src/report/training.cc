#include "report/training.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/files.h"
#include "core/phrases.h"
#include "report/chart.h"
#include "report/html.h"

namespace likeness {
namespace {

bool IsLiveness(const TrainingSummary& summary) {
  return summary.method == TrainingMethod::kLiveness;
}

std::string People(const TrainingSummary::Part& part) {
  return std::format("{} ({})", Count(part.people.size(), "person", "people"),
                     Count(part.photos, "photo"));
}

std::string Steps(const TrainingSummary& summary) {
  using enum TrainingSummary::Ending;
  std::string text =
      std::format("{} in {:.0f} s, at {:.0f} images a second", Count(summary.steps, "step"),
                  summary.seconds, summary.images_per_second);
  if (summary.ending == kNoGain) text += "; stopped early, for want of gain";
  text += std::format(". The pack is that of step {}", summary.best_step);
  if (summary.ending == kOutOfTime) return text + ". The time ran out";
  return std::format("{}. To repeat it: --seed {} --steps {}", text, summary.seed,
                     summary.planned_steps);
}

std::string Pairs(const TrainingSummary& summary) {
  return std::format(
      "Fitted on {} in {:.0f} s{}", Count(summary.pairs, "pair"), summary.seconds,
      summary.ending == TrainingSummary::Ending::kOutOfTime ? ". The time ran out" : "");
}

std::string Result(const TrainingSummary& summary) {
  const std::string measure =
      std::format("{} on the held-out people:",
                  IsLiveness(summary) ? "Mean of APCER and BPCER" : "Equal error rate");
  if (!summary.error_before) return std::format("{} {}", measure, Percent(summary.error_after));
  std::string text = std::format("{} {} before, {} after", measure, Percent(*summary.error_before),
                                 Percent(summary.error_after));
  if (summary.error_after < *summary.error_before) return text;
  return std::format("{}. Training made things {}: keep using {}", text,
                     summary.worse() ? "worse" : "no better", summary.base);
}

std::string Curves(const TrainingSummary& summary) {
  Series training = {"Training people, augmented", "good", {}, true};
  Series validation = {"Validation people", "bad", {}, true};
  Series errors = validation;
  for (const TrainingCheck& check : summary.checks) {
    const auto step = static_cast<double>(check.step);
    if (check.step > 0) training.points.emplace_back(step, check.training_loss);
    validation.points.emplace_back(step, check.validation_loss);
    errors.points.emplace_back(step, check.validation_error);
  }
  const auto chart = [&](const char* title, std::vector<Series> series, const auto& label) {
    double top = 1e-3;
    for (const Series& one : series) {
      for (const auto& [step, value] : one.points) top = std::max(top, 1.05 * value);
    }
    const auto best = static_cast<double>(summary.best_step);
    series.push_back({"The pack", "guide", {{best, 0}, {best, top}}});
    const Axis steps = {"Step", 0, std::max<double>(10, static_cast<double>(summary.steps)), false,
                        [](double step) { return Count(std::llround(step), ""); }};
    return Chart(title, steps, {"", 0, top, false, label}, series);
  };
  return chart("Loss", {training, validation}, [](double x) { return std::format("{:.3g}", x); }) +
         chart(IsLiveness(summary) ? "Mean of APCER and BPCER"
                                   : "False pairs that outscore true ones",
               {errors}, [](double x) { return std::format("{:.3g}%", 100 * x); });
}

}  // namespace

std::vector<std::string> Headlines(const TrainingSummary& summary) {
  std::vector<std::string> lines = {
      std::format("Trained {}: {}", summary.pack.name, summary.pack.summary),
      std::format("Training: {}. Validation: {}. Held out: {}", People(summary.training),
                  People(summary.validation), People(summary.held_out)),
      summary.parts.empty() ? Steps(summary) : Pairs(summary), Result(summary)};
  if (const auto& calibration = summary.calibration) {
    lines.push_back(
        std::format("Calibrated: {}. {} of true pairs pass{}", Describe(calibration->threshold),
                    Percent(calibration->true_accepts),
                    calibration->true_accepts < kAcceptedAtADoor
                        ? ", which is too few for a door: it needs more people, or better photos"
                        : ""));
  } else {
    lines.push_back(
        summary.keeps_base_liveness
            ? std::format("A face must pass both the new network and those of {}", summary.base)
            : "The new network decides alone, and knows only the attacks in these photos");
  }
  return lines;
}

TextTable Table(const TrainingSummary& summary) {
  if (!summary.parts.empty()) {
    TextTable table = {"Parts", {"Features", "Values", "After PCA", "Iterations", "Weight"}};
    for (const auto& [name, values, dimensions, weight, iterations, converged] : summary.parts) {
      table.rows.push_back({name, Count(values, ""), Count(dimensions, ""), Count(iterations, ""),
                            std::format("{:.2f}", weight)});
    }
    return table;
  }
  TextTable table = {"Checks", {"Step", "Training loss", "Validation loss", "Validation error"}};
  for (const auto& [step, training, validation, error] : summary.checks) {
    table.rows.push_back({Count(step, ""), step == 0 ? "-" : std::format("{:.4f}", training),
                          std::format("{:.4f}", validation), Percent(error)});
  }
  return table;
}

void WriteReport(const TrainingSummary& summary, const std::filesystem::path& file) {
  WriteFile(file,
            std::format("{}<div class=\"charts\">{}</div>\n{}</html>\n",
                        PageStart("Training", Headlines(summary)),
                        summary.checks.empty() ? "" : Curves(summary), ToHtml(Table(summary))));
}

}  // namespace likeness
