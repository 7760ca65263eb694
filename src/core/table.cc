#include "core/table.h"

#include <algorithm>
#include <format>
#include <span>

#include "core/pattern.h"
#include "likeness/error.h"

namespace likeness {
namespace {

constexpr std::size_t kMostBytesToHeader = 64'000;
constexpr std::size_t kMostRowsToHeader = 30;

[[noreturn]] void Refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidData, message);
}

Table RowsBelow(std::string_view text, const CsvRow& header, char separator) {
  Table table = {header, separator, ParseCsv(text, separator)};
  if (const CsvRow& last = table.rows.back(); last.unclosed) {
    Refuse(std::format("a quote on line {} is never closed. Correct it, or export the list again.",
                       last.line));
  }
  std::erase_if(table.rows, [&](const CsvRow& row) {
    return row.line <= header.line || row.cells == header.cells;
  });
  return table;
}

}  // namespace

std::optional<Table> Table::Parse(std::string_view text,
                                  const std::function<bool(const CsvRow&)>& is_header) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<CsvRow> rows =
        ParseCsv(text.substr(0, text.find('\n', kMostBytesToHeader)), separator);
    for (const CsvRow& row : std::span(rows).first(std::min(rows.size(), kMostRowsToHeader))) {
      if (is_header(row)) return RowsBelow(text, row, separator);
    }
  }
  return std::nullopt;
}

std::vector<std::string> Table::Cells(const CsvRow& row, std::size_t needed) const {
  std::vector<std::string> cells = row.cells;
  const std::size_t width = header.cells.size();
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  if (cells.size() > width || cells.size() < needed) {
    Refuse(
        std::format("the row has {} cells, and the header {}. Put quotes around any text that "
                    "holds a '{}', or complete the row.",
                    cells.size(), width, separator));
  }
  cells.resize(width);
  return cells;
}

Column FindColumn(const CsvRow& header, const char* plain, const char* others) {
  for (const char* pattern : {plain, others}) {
    Column found;
    for (std::size_t i = 0; i < header.cells.size(); ++i) {
      std::string letters = header.cells[i];
      std::erase_if(letters, [](char c) { return std::string_view(" _-.#").contains(c); });
      // A row of an embedding has thousands of cells that are only digits.
      if (letters.empty() || letters[0] <= '9' || Match(pattern, letters).empty()) continue;
      if (found) {
        Refuse(std::format("line {} has two columns that could be '{}': '{}' and '{}'. Rename one.",
                           header.line, plain, header.cells[*found], header.cells[i]));
      }
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::string WithoutPlaceholder(const std::string& cell) {
  return Match(R"(-+|#?n/?a|null|none|nan|\\N)", cell).empty() ? cell : "";
}

}  // namespace likeness
