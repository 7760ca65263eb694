#pragma once

#include <string>
#include <vector>

#include "likeness/dataset.h"
#include "likeness/evaluation.h"

namespace likeness {

// Figures in words, for a terminal or a page.
struct TextTable {
  using Row = std::vector<std::string>;

  std::string title;
  Row columns;
  std::vector<Row> rows;

  // The title, and the cells in columns.
  [[nodiscard]] std::vector<std::string> Lines() const;
};

// A few sentences.
[[nodiscard]] std::vector<std::string> Headlines(const Evaluation& evaluation,
                                                 const Dataset& dataset);
[[nodiscard]] std::vector<TextTable> Tables(const Evaluation& evaluation);

// Its path, or else its number and person.
[[nodiscard]] std::string ItemName(const Dataset& dataset, std::size_t item);
// A score as users know it: a distance where the metric is one.
[[nodiscard]] std::string ScoreText(std::optional<Metric> metric, float score);

}  // namespace likeness
