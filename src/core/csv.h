#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace likeness {

struct CsvRow {
  int line = 0;  // On which it begins, from 1.
  std::vector<std::string> cells;
  bool unclosed = false;  // A quote in it is still open at the end of the text.
};

// RFC 4180, with any line ending. Cells are trimmed, and rows with nothing in them are left out.
// Throws kInvalidData for a table that is too large.
[[nodiscard]] std::vector<CsvRow> ParseCsv(std::string_view text, char separator);

// A quoted cell that no spreadsheet takes for a formula, even one that splits at semicolons.
[[nodiscard]] std::string CsvText(std::string_view text);
// The same, but bare where that is safe.
[[nodiscard]] std::string CsvCell(std::string_view text);

}  // namespace likeness
