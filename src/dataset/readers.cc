#include "dataset/readers.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <format>

#include "core/names.h"
#include "core/pattern.h"
#include "likeness/error.h"

namespace likeness::dataset {

void Refuse(const std::string& message) { throw Error(ErrorCode::kInvalidData, message); }

void ForEachRow(const Table& table, std::size_t needed,
                const std::function<void(const Cells&)>& read) {
  if (table.rows.empty()) Refuse("it has no rows below its header. Export it again.");
  for (const CsvRow& row : table.rows) {
    try {
      read(table.Cells(row, needed));
    } catch (const Error& error) {
      Refuse(std::format("line {}: {}", row.line, error.what()));
    }
  }
}

std::optional<bool> ToTruth(const std::string& cell) {
  const auto words = Match(
      R"((1(?:[.,]0+)?(?:E\+0+)?|t|true|y|yes|same|match|genuine)|0(?:[.,]0+)?(?:E\+0+)?|-1|f|false|n|no|different|mismatch|impostor)",
      cell);
  return words.empty() ? std::nullopt : std::optional(!words[1].empty());
}

std::filesystem::path ToPhoto(std::string cell, const std::filesystem::path& images) {
  if (cell.empty()) Refuse("a photo is missing. Give its path.");
  std::ranges::replace(cell, '\\', '/');
  return (images / cell).lexically_normal();
}

Column FindGroupColumn(const CsvRow& header) {
  return FindColumn(header, "group", "groupname|subgroup");
}

std::string ToGroup(const Cells& cells, Column column) {
  return column && !cells[*column].empty() ? CanonicalName(cells[*column]) : "";
}

std::string Folded(const std::string& label) {
  g_autofree const char* plain = g_utf8_normalize(label.c_str(), -1, G_NORMALIZE_NFKC);
  g_autofree const char* folded = g_utf8_casefold(plain == nullptr ? "" : plain, -1);
  const std::string_view text = folded;
  return std::string(text.substr(0, text.find_last_not_of('.') + 1));
}

void PairCollector::Add(const Dataset::Item& a, const Dataset::Item& b, Dataset::Pair pair) {
  const auto place = [&](const Dataset::Item& item) {
    const auto [at, added] = places_.try_emplace(item.photo, dataset_.items.size());
    if (added) dataset_.items.push_back(item);
    return at->second;
  };
  pair.a = place(a);
  pair.b = place(b);
  dataset_.pairs.push_back(std::move(pair));
}

Dataset PairCollector::Finish(bool folds) {
  if (dataset_.pairs.size() < 2) Refuse("it has fewer than two pairs. Add more.");
  std::array dealt = {0, 5};
  for (Dataset::Pair& pair : dataset_.pairs) {
    if (!folds) pair.fold = dealt.at(pair.same ? 0 : 1)++ % 10;
  }
  return std::move(dataset_);
}

}  // namespace likeness::dataset
