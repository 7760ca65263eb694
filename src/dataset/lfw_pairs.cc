// A list in the form of LFW's pairs.txt, whose photos are Name/Name_0001.jpg.

#include <algorithm>
#include <charconv>
#include <format>
#include <sstream>

#include "core/names.h"
#include "dataset/readers.h"

namespace likeness::dataset {
namespace {

namespace fs = std::filesystem;

using Fields = std::vector<std::string>;

// Tabs part the fields where there are any, so that a name may hold spaces.
Fields Split(const std::string& line) {
  std::istringstream stream(line);
  const char separator = stream.view().contains('\t') ? '\t' : ' ';
  Fields fields;
  for (std::string field; std::getline(stream, field, separator);) {
    if (field = Trimmed(field); !field.empty()) fields.push_back(field);
  }
  return fields;
}

// 0 where the field is no positive whole number.
std::size_t ToCount(const std::string& field) {
  unsigned number = 0;
  const char* end = field.data() + field.size();
  return std::from_chars(field.data(), end, number).ptr == end ? number : 0;
}

bool IsPair(const Fields& fields) {
  return (fields.size() == 3 || fields.size() == 4) && ToCount(fields[1]) != 0 &&
         ToCount(fields.back()) != 0;
}

Dataset::Item ToItem(const std::string& name, const std::string& number, const fs::path& images) {
  return {images / name / std::format("{}_{:04}.jpg", name, ToCount(number)), name};
}

}  // namespace

Dataset ReadLfwPairs(const std::string& text, const fs::path& images) {
  PairCollector pairs;
  std::size_t count = 0;
  std::size_t folds = 0;  // The first line may give these, and the pairs of each kind in a fold.
  std::size_t per_kind = 0;
  for (const CsvRow& row : ParseCsv(text, '\0')) {
    const std::string& line = row.cells[0];
    const Fields fields = Split(line);
    if (count == 0 && folds == 0 && fields.size() <= 2 && std::ranges::all_of(fields, ToCount)) {
      folds = fields.size() == 2 ? ToCount(fields[0]) : 1;
      per_kind = ToCount(fields.back());
      continue;
    }
    if (!IsPair(fields)) {
      Refuse(
          std::format("line {} is not a pair: '{:.60}'. Write `Name 1 2` for one person "
                      "and `Name 1 Other 2` for two, with tabs or spaces between.",
                      row.line, line));
    }
    const std::string& other = fields[fields.size() == 3 ? 0 : 2];
    pairs.Add(ToItem(fields[0], fields[1], images), ToItem(other, fields.back(), images),
              {.same = fields[0] == other,
               .fold = static_cast<int>(per_kind == 0 ? 0 : count / (2 * per_kind))});
    ++count;
  }
  if (folds != 0 && count != 2 * folds * per_kind) {
    Refuse(
        std::format("it has {} pairs, and its first line promises {}. Restore the list, or "
                    "correct that line.",
                    count, 2 * folds * per_kind));
  }
  return pairs.Finish(folds > 1);
}

}  // namespace likeness::dataset
