// A CSV of pairs.

#include <algorithm>
#include <format>

#include "core/pattern.h"
#include "dataset/readers.h"

namespace likeness::dataset {
namespace {

struct PairLayout {
  std::size_t a = 0;
  std::size_t b = 1;
  std::size_t same = 2;
  Column fold;
  Column group;
};

std::optional<PairLayout> AsPairHeader(const CsvRow& row) {
  const Column a = FindColumn(
      row, "a", "(photo|image|img|file|path|face)(path|file|name)?(a|1|x)(path)?|left|first");
  const Column b = FindColumn(
      row, "b", "(photo|image|img|file|path|face)(path|file|name)?(b|2|y)(path)?|right|second");
  // People may be called A and B in a list like LFW's, whose second field is a number.
  if (!a || !b || !Match(R"(\d+)", row.cells[1]).empty()) return std::nullopt;
  const Column same =
      FindColumn(row, "same", "(is)?(same(person)?|match|genuine)|label|decision|target");
  if (!same) {
    Refuse(std::format("line {} has no column 'same'. Add one: 1 for one person, 0 for two.",
                       row.line));
  }
  return PairLayout{*a, *b, *same, FindColumn(row, "fold", "split"), FindGroupColumn(row)};
}

bool IsBarePair(const CsvRow& row) {
  const auto is_file = [](const std::string& cell) {
    return !Match(R"(.+\.[a-z]{3,4})", cell).empty();
  };
  return row.cells.size() == 3 && is_file(row.cells[0]) && is_file(row.cells[1]) &&
         ToTruth(row.cells[2]);
}

}  // namespace

std::optional<Dataset> ReadPairTable(const std::string& text, const std::filesystem::path& images) {
  std::optional<Table> table =
      Table::Parse(text, [](const CsvRow& row) { return AsPairHeader(row) || IsBarePair(row); });
  if (!table) return std::nullopt;
  const std::optional<PairLayout> named = AsPairHeader(table->header);
  if (!named && table->header.line > 1) {
    Refuse("its first line is neither a pair nor a header. Begin with the line a,b,same.");
  }
  if (!named) table->rows.insert(table->rows.begin(), table->header);
  const PairLayout layout = named.value_or(PairLayout());

  PairCollector pairs;
  std::map<std::string, int> folds;
  ForEachRow(*table, std::max({layout.a, layout.b, layout.same}) + 1, [&](const Cells& cells) {
    const std::optional<bool> same = ToTruth(cells[layout.same]);
    if (!same) {
      Refuse(std::format("'{:.40}' does not say whether the photos show one person. Write 1 or 0.",
                         cells[layout.same]));
    }
    const std::string fold = layout.fold ? WithoutPlaceholder(cells[*layout.fold]) : "all";
    if (fold.empty()) Refuse("the pair has no fold. Give it one, or remove that column.");
    pairs.Add({ToPhoto(cells[layout.a], images)}, {ToPhoto(cells[layout.b], images)},
              {.same = *same,
               .fold = folds.try_emplace(fold, folds.size()).first->second,
               .group = ToGroup(cells, layout.group)});
  });
  return pairs.Finish(folds.size() > 1);
}

}  // namespace likeness::dataset
