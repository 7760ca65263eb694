#include "staff/staff_list.h"

#include <algorithm>
#include <format>
#include <map>

#include "core/files.h"
#include "core/names.h"
#include "core/pattern.h"
#include "core/table.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

using Cells = std::vector<std::string>;

[[noreturn]] void Refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidData, message);
}

struct Layout {
  std::size_t id = 0;
  std::vector<std::size_t> name;  // One column, or the first and the last name.
  Column badge;
  Column photo;
};

std::optional<Layout> AsHeader(const CsvRow& row) {
  const Column id = FindColumn(row, "id", "(employee|staff|person|personnel|worker)(id|no|number)");
  if (!id) return std::nullopt;
  Layout layout = {.id = *id,
                   .badge = FindColumn(row, "badge", "(badge|card)(id|no|number)?"),
                   .photo = FindColumn(row, "photo", "(photo|picture|image)(file|filename|path)?")};
  const Column whole = FindColumn(row, "name", "(full|display|employee|staff)name");
  const Column first = FindColumn(row, "firstname", "givenname|forename");
  const Column last = FindColumn(row, "lastname", "familyname|surname");
  if (whole) {
    layout.name = {*whole};
  } else if (first && last) {
    layout.name = {*first, *last};
  }
  return layout.name.empty() ? std::nullopt : std::optional(layout);
}

// Undoes what spreadsheets do to a number, where that can be done.
std::string PlainNumber(const std::string& cell, const char* column) {
  if (const auto parts = Match(R"((\d)[.,](\d+)E\+(\d\d?))", cell);
      !parts.empty() && parts[2].size() == std::stoul(parts[3])) {
    return parts[1] + parts[2];  // Every digit is there.
  }
  if (!Match(R"(\d(?:[.,]\d+)?E\+\d+|\d{1,3}(?:(?:[.,' ]|\xC2\xA0|\xE2\x80\xAF)\d{3})+(?:[.,]0+)?)",
             cell)
           .empty()) {
    Refuse(
        std::format("the {} '{}' was formatted as a quantity, and may have lost digits. Format "
                    "the column as text, and export it again.",
                    column, cell));
  }
  const auto guarded = Match(R"re(="(.*)"|'(\d+)|(\d+)[.,]0+)re", cell);
  return guarded.empty() ? WithoutPlaceholder(cell) : guarded[1] + guarded[2] + guarded[3];
}

void Fill(StaffRow& row, const CsvRow& line, const Table& table, const Layout& layout,
          const fs::path& folder) {
  const Cells cells = table.Cells(
      line, std::max({layout.id, std::ranges::max(layout.name), layout.badge.value_or(0)}) + 1);
  for (const std::size_t part : layout.name) row.name = Trimmed(row.name + " " + cells[part]);
  row.staff_id = PlainNumber(cells[layout.id], "id");
  if (row.staff_id.empty()) Refuse("the row has no id. Give each person one that stays the same.");
  row.staff_id = CanonicalStaffId(row.staff_id);
  row.name = CanonicalName(row.name);
  if (layout.badge) {
    const std::string badge = PlainNumber(cells[*layout.badge], "badge");
    row.badge = badge.empty() ? "" : CanonicalBadge(badge);
  }
  if (std::string photo = layout.photo ? WithoutPlaceholder(cells[*layout.photo]) : "";
      !photo.empty()) {
    std::ranges::replace(photo, '\\', '/');
    row.photo = folder / photo;
  }
}

// Refuses all the rows that share a `key` but not a `value`, since any of them may be the wrong
// one.
void RefuseConflicts(std::vector<StaffRow>& rows, const auto& key, const auto& value,
                     const char* conflict) {
  std::map<std::string, std::vector<StaffRow*>> groups;
  for (StaffRow& row : rows) {
    if (!row.error && !key(row).empty()) groups[key(row)].push_back(&row);
  }
  for (const auto& [shared, group] : groups) {
    const auto other = std::ranges::find_if(
        group, [&](const StaffRow* row) { return value(*row) != value(*group.front()); });
    if (other == group.end()) continue;
    const Error error(ErrorCode::kInvalidData,
                      std::format("lines {} and {} give {}. Correct one.", group.front()->line,
                                  (*other)->line, conflict));
    for (StaffRow* row : group) row->error = error;
  }
}

StaffList Parse(std::string_view text, const fs::path& folder) {
  const std::optional<Table> table =
      Table::Parse(text, [](const CsvRow& row) { return AsHeader(row).has_value(); });
  if (!table) Refuse("no line names the columns. Add a first line such as id,name,badge,photo.");
  const Layout layout = AsHeader(table->header).value_or(Layout());
  StaffList list;
  for (const CsvRow& line : table->rows) {
    StaffRow& row = list.rows.emplace_back(StaffRow{.line = line.line});
    try {
      Fill(row, line, *table, layout, folder);
      list.staff_ids.insert(row.staff_id);
    } catch (const Error& error) {
      row.error = Error(ErrorCode::kInvalidData, error.what());
      list.mentioned.insert(row.name);
      for (const std::string& cell : line.cells) {
        list.mentioned.insert(Attempt([&] { return CanonicalStaffId(cell); }).value_or(""));
      }
    }
  }
  if (list.rows.empty()) Refuse("it lists nobody. Export the list again.");
  const auto id = [](const StaffRow& row) { return row.staff_id; };
  const auto badge = [](const StaffRow& row) { return row.badge.value_or(""); };
  RefuseConflicts(
      list.rows, id, [&](const StaffRow& row) { return std::pair(row.name, badge(row)); },
      "one id with different names or badges");
  RefuseConflicts(list.rows, badge, id, "one badge to two people");
  return list;
}

}  // namespace

StaffList ReadStaffList(const fs::path& file) {
  const std::string text = ReadText(file);
  try {
    return Parse(text, file.parent_path());
  } catch (const Error& error) {
    Refuse(std::format("cannot use '{}': {}", file.string(), error.what()));
  }
}

}  // namespace likeness
