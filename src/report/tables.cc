#include "report/tables.h"

#include <glib.h>

#include <algorithm>
#include <cmath>
#include <format>

#include "core/phrases.h"

namespace likeness {
namespace {

std::string Range(const Estimate& estimate) {
  if (std::isnan(estimate.value)) return "-";
  return std::format("{} ({} to {})", Percent(estimate.value), Percent(estimate.low),
                     Percent(estimate.high));
}

std::string Marked(const std::string& text, bool extrapolated) {
  return extrapolated ? text + ", extrapolated" : text;
}

TextTable PointTable(const Evaluation& evaluation) {
  TextTable table = {"Verification", {"Strangers pass", "Threshold", "True pairs accepted"}};
  for (const auto& [rate, threshold, accepted, extrapolated] : evaluation.verification.points) {
    table.rows.push_back({Odds(rate), ScoreText(evaluation.metric, threshold),
                          Marked(Range(accepted), extrapolated)});
  }
  return table;
}

TextTable MetricTable(const Evaluation& evaluation) {
  TextTable table = {"Metrics, each fold scored at the best threshold of the others",
                     {"Metric", "Best threshold", "Accuracy"}};
  const auto add = [&](const FoldAccuracy& result) {
    table.rows.push_back(
        {result.metric ? std::string(ToString(*result.metric)) : evaluation.model + "'s own score",
         ScoreText(result.metric, result.threshold), Range(result.accuracy)});
  };
  std::ranges::for_each(evaluation.metrics, add);
  if (!evaluation.metric) add(evaluation.accuracy);
  return table;
}

void AddGroupTables(const Evaluation& evaluation, std::vector<TextTable>& tables) {
  TextTable sizes = {"Groups",
                     {"Group", "People", "True pairs", "False pairs", "Equal error rate"}};
  TextTable rates = {"Groups, at thresholds that are the same for all",
                     {"Threshold", "Group", "True pairs accepted", "False pairs accepted"}};
  for (const GroupRates& group : evaluation.groups) {
    sizes.rows.push_back({group.name, Count(group.people, ""), Count(group.same_pairs, ""),
                          Count(group.different_pairs, ""), Range(group.equal_error_rate)});
  }
  for (std::size_t i = 0; i < evaluation.group_thresholds.size(); ++i) {
    const Threshold& threshold = evaluation.group_thresholds[i];
    const bool own = evaluation.decisions && i + 1 == evaluation.group_thresholds.size();
    const std::string name = std::format(
        "{} ({})", ScoreText(evaluation.metric, threshold.score),
        own ? "of verify" : Marked(Odds(threshold.false_accept_rate), threshold.extrapolated));
    for (const GroupRates& group : evaluation.groups) {
      rates.rows.push_back({name, group.name, Range(group.rates[i].true_accepts),
                            Range(group.rates[i].false_accepts)});
    }
  }
  tables.insert(tables.end(), {sizes, rates});
}

void AddSearchTables(const SearchRates& search, std::vector<TextTable>& tables) {
  TextTable hits = {
      std::format("One-shot: {} against {} enrolled", Count(search.known_probes, "photo"),
                  Count(search.enrolled_people, "person", "people")),
      {"Test", "Right"}};
  for (const auto& [ways, share] : search.n_way)
    hits.rows.push_back({std::format("{}-way", ways), Range(share)});
  for (const auto& [rank, share] : search.rank)
    hits.rows.push_back({std::format("Rank {}", rank), Range(share)});
  TextTable open = {std::format("Open set: named right, with {} as strangers",
                                Count(search.stranger_probes, "photo")),
                    {"Enrolled", "1% of strangers let in", "0.1% let in"}};
  TextTable own = {"Open set at the threshold of identify",
                   {"Enrolled", "Threshold", "Named right", "Strangers let in", "Promised"}};
  for (const SearchRates::OfSize& size : search.sizes) {
    TextTable::Row& row = open.rows.emplace_back(TextTable::Row{Count(size.people, "")});
    for (const OperatingPoint& point : size.points)
      row.push_back(Marked(Range(point.accepted), point.extrapolated));
    if (!size.promise) continue;
    const Threshold promise = size.promise.value_or(Threshold());
    own.rows.push_back({row[0], ScoreText({}, promise.score), Range(size.kept.true_accepts),
                        Range(size.kept.false_accepts),
                        Marked(Percent(promise.false_accept_rate), promise.extrapolated)});
  }
  tables.insert(tables.end(), {hits, open, own});
}

}  // namespace

std::vector<std::string> TextTable::Lines() const {
  std::vector<Row> all = rows;
  all.insert(all.begin(), columns);
  const auto width = [](const std::string& cell) { return g_utf8_strlen(cell.c_str(), -1); };
  std::vector<glong> widths(columns.size());
  for (const Row& row : all) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width(row[i]));
  }
  std::vector<std::string> lines = {"", title};
  for (const Row& row : all) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += "  " + row[i] + std::string(i + 1 < row.size() ? widths[i] - width(row[i]) : 0, ' ');
    }
  }
  return lines;
}

std::string ItemName(const Dataset& dataset, std::size_t item) {
  const Dataset::Item& named = dataset.items.at(item);
  return named.photo.empty() ? std::format("embedding {} ({})", item + 1, named.person)
                             : named.photo.string();
}

std::string ScoreText(std::optional<Metric> metric, float score) {
  return IsDistance(metric) ? std::format("{:.4g}", Oriented(metric, score))
                            : std::format("{:.3f}", score);
}

std::vector<std::string> Headlines(const Evaluation& evaluation, const Dataset& dataset) {
  const auto& [model, metric] = std::tie(evaluation.model, evaluation.metric);
  const std::string subject = (model.empty() ? "the embeddings" : model) +
                              (metric ? std::format(" by {}", ToString(*metric)) : "");
  const VerificationRates& rates = evaluation.verification;
  std::vector<std::string> lines = {
      std::format("Accuracy of {}: {}, on {} in {} folds", subject,
                  Range(evaluation.accuracy.accuracy), Count(evaluation.fold_pairs, "pair"),
                  evaluation.accuracy.folds.size()),
      std::format("{} of {}: {} and {}", Count(dataset.items.size(), "photo"),
                  Count(evaluation.people, "person", "people"),
                  Count(evaluation.same_pairs, "true pair"),
                  Count(evaluation.different_pairs, "false pair")),
      std::format("Counted as failures for want of a face: {}, in {}",
                  Count(evaluation.failures.size(), "photo"),
                  Count(evaluation.failed_pairs, "pair")),
      std::format("Equal error rate: {}, at {}", Range(rates.equal_error_rate),
                  ScoreText(metric, rates.equal_error_threshold))};
  if (const auto& decisions = evaluation.decisions) {
    lines.push_back(std::format(
        "The verify command accepts {} and {} ({})", Count(decisions->true_accepts, "true pair"),
        Count(decisions->false_accepts, "false pair"), Describe(decisions->threshold)));
  }
  if (const auto& given = evaluation.given) {
    lines.push_back(std::format(
        "At the given threshold of {}: accuracy {}; accepts {} of true pairs and {} of false ones",
        ScoreText(metric, given->rates.threshold), Range(given->accuracy),
        Percent(given->rates.true_accepts.value), Percent(given->rates.false_accepts.value)));
  }
  lines.emplace_back("Ranges are 95% intervals, from resampling people.");
  return lines;
}

std::vector<TextTable> Tables(const Evaluation& evaluation) {
  std::vector<TextTable> tables = {PointTable(evaluation), MetricTable(evaluation)};
  if (evaluation.search) AddSearchTables(*evaluation.search, tables);
  AddGroupTables(evaluation, tables);
  std::erase_if(tables, [](const TextTable& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace likeness
