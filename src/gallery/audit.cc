// Who changed a gallery.

#include <glib.h>

#include <algorithm>
#include <format>
#include <utility>

#include "core/calendar.h"
#include "gallery/store.h"

namespace likeness {
namespace {

thread_local std::string current_author;

}  // namespace

Author::Author(std::string name) : outer_(std::exchange(current_author, std::move(name))) {}

Author::~Author() { current_author = std::move(outer_); }

std::string Author::Current() {
  return current_author.empty() ? std::format("user {}", g_get_user_name()) : current_author;
}

void Store::Log(const AuditEntry& entry) {
  tables_->Execute(
      "INSERT INTO audit (number, time, author, action, person, detail) "
      "VALUES (coalesce((SELECT max(number) FROM audit), 0) + 1, $1, $2, $3, $4, $5)",
      entry.time, entry.author, entry.action, entry.person.id, entry.detail);
}

void Store::Log(const char* action, const std::string& id, const std::string& detail) {
  Log({0, IsoTime(std::chrono::system_clock::now()), Author::Current(), action, detail, {id}});
}

std::vector<AuditEntry> Store::Audit(std::size_t limit, std::int64_t before,
                                     const std::string& id) {
  return tables_.Read([&] {
    std::vector<AuditEntry> entries;
    if (tables_.settings().format < 2) return entries;
    const auto keep = [&](const Row& row) {
      entries.push_back(
          {row.Whole(0), row.Text(1), row.Text(2), row.Text(3), row.Text(4), {row.Text(5)}});
    };
    tables_->Query(
        "SELECT number, time, author, action, detail, person FROM audit "
        "WHERE number < $1 AND $2 IN ('', person) ORDER BY number DESC LIMIT $3",
        keep, before, id, std::min<std::size_t>(limit, INT64_MAX));
    std::ranges::reverse(entries);
    std::vector<Event::Subject*> subjects;
    subjects.reserve(entries.size());
    for (AuditEntry& entry : entries) subjects.push_back(&entry.person);
    NameSubjects(tables_, subjects);
    return entries;
  });
}

}  // namespace likeness
