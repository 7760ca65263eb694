// evaluate, and its cache.

#include "likeness/evaluate.h"

#include <format>
#include <span>

#include "cli/commands.h"
#include "cli/common.h"
#include "report/json.h"
#include "report/tables.h"

namespace likeness::cli {
namespace {

namespace fs = std::filesystem;

TextTable SuspectTable(const Evaluation& evaluation, const Dataset& dataset) {
  constexpr std::size_t kMostShown = 5;
  const std::span suspects(evaluation.suspects);
  TextTable table = {
      std::format("Likely mislabelled: {}; --report shows more", Count(suspects.size(), "photo")),
      {"Photo", "Why"}};
  for (const Suspect& suspect : suspects.first(std::min(suspects.size(), kMostShown))) {
    table.rows.push_back({ItemName(dataset, suspect.item),
                          suspect.other_score ? "like " + ItemName(dataset, suspect.other_item)
                                              : "unlike its person's other photos"});
  }
  return table;
}

}  // namespace

int RunEvaluate(const Arguments& arguments, Console& console) {
  if (arguments.from) return RunEvaluateLiveness(*arguments.from, arguments, console);
  if (arguments.source.empty()) {
    throw Error(
        ErrorCode::kInvalidArgument,
        "give a folder with one for each person, or a list. Run `likeness evaluate --help`.");
  }
  arguments.engine.Check();
  if (!arguments.report.empty()) CheckReportFile(arguments.report);
  const Dataset dataset = ReadDataset(arguments.source, arguments.dataset);
  const EvaluateOptions options = {.metric = arguments.metric,
                                   .threshold = arguments.threshold,
                                   .samples = arguments.samples,
                                   .cache = arguments.no_cache ? fs::path() : DefaultCacheFolder(),
                                   .threads = arguments.engine.threads};
  const Evaluation evaluation = dataset.embeddings.empty() || !arguments.engine.model.empty()
                                    ? Evaluate(OpenEngine(arguments, Needs::kPhotosOnly, console),
                                               dataset, options, console.progress())
                                    : Evaluate(dataset, options, console.progress());
  const int status = ReportFailures(evaluation.failures, console);
  if (!evaluation.cache_problem.empty()) console.Note(evaluation.cache_problem);

  Lines lines = Headlines(evaluation, dataset);
  std::vector<TextTable> tables = Tables(evaluation);
  if (!evaluation.suspects.empty()) tables.push_back(SuspectTable(evaluation, dataset));
  for (const TextTable& table : tables) std::ranges::move(table.Lines(), std::back_inserter(lines));
  console.Print(ToJson(evaluation, dataset), lines);
  if (!arguments.report.empty()) WriteReport(evaluation, dataset, arguments.report);
  return status;
}

int RunCacheClear(const Arguments& /*arguments*/, Console& console) {
  const fs::path folder = DefaultCacheFolder();
  const std::size_t bytes = ClearCache(folder);
  console.Print(
      {{"folder", folder}, {"bytes", bytes}},
      {std::format("Deleted {} of embeddings from {}", Count(bytes, "byte"), folder.string())});
  return kDone;
}

}  // namespace likeness::cli
