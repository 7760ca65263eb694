#include "core/csv.h"

#include <algorithm>
#include <utility>

#include "core/names.h"
#include "likeness/error.h"

namespace likeness {
namespace {

// Takes the cell from the front of `text`, leaving what ends it.
std::string TakeCell(std::string_view& text, char separator, bool& unclosed) {
  std::string cell;
  if (const std::size_t start = text.find_first_not_of(' ');
      start != std::string_view::npos && text[start] == '"') {
    text.remove_prefix(start);
    for (bool first = true; text.starts_with('"'); first = false) {
      const std::size_t close = text.find('"', 1);
      unclosed = close == std::string_view::npos;
      cell += text.substr(first ? 1 : 0, close - (first ? 1 : 0));
      text.remove_prefix(unclosed ? text.size() : close + 1);
    }
  }
  const std::size_t end =
      std::min(text.find_first_of(std::string{separator, '\r', '\n'}), text.size());
  cell += text.substr(0, end);
  text.remove_prefix(end);
  return cell;
}

// A cell takes far more memory than its text may.
void CheckSize(std::size_t rows, std::size_t columns, std::size_t cells) {
  if (rows <= 3'000'000 && columns <= 1'000'000 && cells <= 25'000'000) return;
  throw Error(ErrorCode::kInvalidData,
              "it is over the limit of 3 million rows, a million columns or 25 million cells. "
              "Split it, or save embeddings as .npy.");
}

}  // namespace

std::vector<CsvRow> ParseCsv(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  std::size_t cells = 0;
  for (int line = 1; !text.empty(); ++line) {
    CsvRow row = {.line = line};
    for (bool more = true; more;) {
      const std::string cell = TakeCell(text, separator, row.unclosed);
      line += static_cast<int>(std::ranges::count(cell, '\n'));
      row.cells.push_back(Trimmed(cell));
      CheckSize(rows.size() + 1, row.cells.size(), cells + row.cells.size());
      more = text.starts_with(separator);
      text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
    }
    if (std::ranges::all_of(row.cells, &std::string::empty)) continue;
    cells += row.cells.size();
    row.cells.shrink_to_fit();
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string CsvCell(std::string_view text) {
  const std::string quoted = CsvText(text);
  const bool plain =
      quoted.size() == text.size() + 2 && text.find_first_of(",\r\n") == std::string_view::npos;
  return plain ? std::string(text) : quoted;
}

std::string CsvText(std::string_view text) {
  std::string cell = "\"";
  bool at_start = true;
  for (const char letter : text) {
    if (at_start && std::string_view("=+-@").contains(letter)) cell += '\'';
    cell.append(letter == '"' ? 2 : 1, letter);
    at_start = letter == ';' || (at_start && (letter == ' ' || letter == '"'));
  }
  return cell + '"';
}

}  // namespace likeness
