// CSVs with a row for each photo, embedding or person.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <sstream>

#include "core/names.h"
#include "core/pattern.h"
#include "dataset/readers.h"

namespace likeness::dataset {
namespace {

namespace fs = std::filesystem;

struct Layout {
  std::size_t person = 0;
  Column photo;
  Column group;
  Column enrolled;
  Column list;  // Holds a whole embedding, as [0.1, 0.2].
  std::vector<std::size_t> values;
};

Column FindPersonColumn(const CsvRow& header) {
  for (const char* pattern : {"(person|identity|subject|class)(id|name)?|labels?", "name", "id"}) {
    if (const Column found = FindColumn(header, "person", pattern)) return found;
  }
  return std::nullopt;
}

// A decimal comma is taken too. A point or comma never parts thousands here.
std::optional<float> ToNumber(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  if (cell.starts_with("\u2212")) cell.replace(0, 3, "-");
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, fault] =
      std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, value);
  return stop == end && fault == std::errc() ? std::optional(static_cast<float>(value))
                                             : std::nullopt;
}

// An embedding's columns are those whose names end in a number; or all the others, if none does and
// there are no photos.
std::optional<Layout> AsHeader(const CsvRow& row) {
  const Column person = FindPersonColumn(row);
  if (!person) return std::nullopt;
  Layout layout = {
      *person,
      FindColumn(row, "photo", "(photo|picture|image|img|file)(file|name|filename|path)?|path"),
      FindGroupColumn(row), FindColumn(row, "enrolled", "enroll?"),
      FindColumn(row, "embedding", "embeddings|encoding|vector|features")};
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const std::string& name = row.cells[i];
    if (name.empty() || name.starts_with("Unnamed:") || i == person || i == layout.photo ||
        i == layout.group || i == layout.enrolled) {
      continue;
    }
    (Match(R"(.*\d\]?)", name).empty() ? others : layout.values).push_back(i);
  }
  if (layout.values.size() < 2) layout.values.clear();
  if (layout.values.empty() && !layout.photo) layout.values = others;
  return layout;
}

// With no header, a row is a label and then numbers, or numbers and then a label in words.
std::optional<Layout> AsBareEmbedding(const CsvRow& row) {
  const Cells& cells = row.cells;
  if (row.line != 1 || cells.size() < 3) return std::nullopt;
  Layout layout = {.person = ToNumber(cells.back()) ? 0 : cells.size() - 1};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (i == layout.person) continue;
    if (!ToNumber(cells[i])) return std::nullopt;
    layout.values.push_back(i);
  }
  return layout;
}

std::string ToPerson(const std::string& cell) {
  if (cell.empty()) Refuse("the row names no person. Give one.");
  const auto whole = Match(R"((\d+)\.0+)", cell);
  return CanonicalName(whole.empty() ? cell : whole[1]);
}

Dataset::Item ToItem(const Cells& cells, const Layout& layout, const fs::path& images) {
  Dataset::Item item = {.person = ToPerson(cells[layout.person]),
                        .group = ToGroup(cells, layout.group)};
  if (layout.photo) item.photo = ToPhoto(cells[*layout.photo], images);
  if (layout.enrolled) {
    item.enrolled = ToTruth(cells[*layout.enrolled]);
    if (!item.enrolled) {
      Refuse(std::format("'{:.40}' does not say whether the photo is enrolled. Write 1 or 0.",
                         cells[*layout.enrolled]));
    }
  }
  return item;
}

// A slip in one label would make two people of one, and a row of totals one more.
void CheckLabels(const std::vector<Dataset::Item>& items) {
  std::map<std::string, std::string> spellings;
  for (const Dataset::Item& item : items) {
    const auto [known, added] = spellings.try_emplace(Folded(item.person), item.person);
    if (known->second != item.person) {
      Refuse(std::format("'{}' and '{}' may be one person. Spell them alike, or plainly apart.",
                         known->second, item.person));
    }
    if (added && &item == &items.back() &&
        !Match("(grand )?total:?|sum|mean|average", item.person).empty()) {
      Refuse(std::format("its last row, '{}', seems to be no person. Remove it.", item.person));
    }
  }
}

// Empty where the row has no values at all, as for a missed face.
std::vector<float> ToEmbedding(const Cells& cells, const Layout& layout) {
  Cells words;
  if (layout.list) {
    std::string list = cells[*layout.list];
    std::ranges::replace_if(list, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
    std::istringstream stream(list);
    for (std::string word; stream >> word;) words.push_back(word);
  } else {
    for (const std::size_t column : layout.values) words.push_back(cells[column]);
  }
  if (std::ranges::all_of(words, [](const auto& word) { return WithoutPlaceholder(word).empty(); }))
    return {};
  std::vector<float> values;
  for (const std::string& word : words) {
    const std::optional<float> value = ToNumber(word);
    if (!value || !std::isfinite(*value)) {
      Refuse(std::format("value {} of the embedding, '{:.40}', is not a number. Export it again.",
                         values.size() + 1, word));
    }
    values.push_back(*value);
  }
  return values;
}

}  // namespace

std::optional<Dataset> ReadItemTable(const std::string& text, const fs::path& images) {
  std::optional<Layout> found;
  bool bare = false;
  std::optional<Table> table = Table::Parse(text, [&](const CsvRow& row) {
    found = AsHeader(row);
    bare = !found;
    if (bare) found = AsBareEmbedding(row);
    return found && (found->photo || found->list || found->values.size() > 1);
  });
  if (!table || !found) return std::nullopt;
  // pandas leaves the first name empty, and numbers the rest.
  if (bare && !table->header.cells[0].empty())
    table->rows.insert(table->rows.begin(), table->header);

  const Layout& layout = *found;
  const bool embedded = layout.list || !layout.values.empty();
  Dataset dataset;
  std::size_t dimensions = 0;
  const std::size_t last = layout.list.value_or(layout.values.empty() ? 0 : layout.values.back());
  ForEachRow(*table, std::max(layout.person, last) + 1, [&](const Cells& cells) {
    dataset.items.push_back(ToItem(cells, layout, images));
    const std::vector<float> values = embedded ? ToEmbedding(cells, layout) : std::vector<float>();
    if (values.empty()) return;
    if (dimensions != 0 && values.size() != dimensions) {
      Refuse(std::format("the embedding has {} values, and those above {}. Export it again.",
                         values.size(), dimensions));
    }
    dimensions = values.size();
    dataset.embeddings.resize((dataset.items.size() - 1) * dimensions);
    dataset.embeddings.insert(dataset.embeddings.end(), values.begin(), values.end());
  });
  CheckLabels(dataset.items);
  if (embedded && dimensions == 0) Refuse("no row holds an embedding. Export it again.");
  dataset.embeddings.resize(dataset.items.size() * dimensions);
  return dataset;
}

std::vector<Dataset::Item> ReadLabels(const std::string& text, const fs::path& images) {
  std::vector<Dataset::Item> items;
  // A lone cell is a header at the top only, or a person called "Name" would hide those above.
  const auto is_header = [](const CsvRow& row) {
    return (row.cells.size() > 1 || row.line == 1) && FindPersonColumn(row);
  };
  if (const std::optional<Table> table = Table::Parse(text, is_header)) {
    const Layout layout = AsHeader(table->header).value_or(Layout());
    ForEachRow(*table, layout.person + 1,
               [&](const Cells& cells) { items.push_back(ToItem(cells, layout, images)); });
  } else {
    for (const CsvRow& row : ParseCsv(text, '\0'))
      items.push_back({.person = ToPerson(row.cells[0])});
  }
  CheckLabels(items);
  return items;
}

std::map<std::string, std::string> ReadGroups(const std::string& text) {
  const std::optional<Table> table = Table::Parse(
      text, [](const CsvRow& row) { return FindGroupColumn(row) && FindPersonColumn(row); });
  if (!table) Refuse("no line names the columns. Add a first line such as person,group.");
  const Layout layout = AsHeader(table->header).value_or(Layout());
  std::map<std::string, std::string> groups;
  ForEachRow(*table, layout.person + 1, [&](const Cells& cells) {
    const std::string group = ToGroup(cells, layout.group);
    const auto [known, added] = groups.try_emplace(Folded(ToPerson(cells[layout.person])), group);
    if (Folded(known->second) != Folded(group)) {
      Refuse(std::format("'{}' is in both '{}' and '{}'. Keep one.", cells[layout.person],
                         known->second, group));
    }
  });
  return groups;
}

}  // namespace likeness::dataset
