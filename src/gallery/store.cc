// The rules on people that hold in every kind of store.

#include "gallery/store.h"

#include <glib.h>

#include <algorithm>
#include <format>
#include <utility>

#include "core/calendar.h"
#include "core/names.h"
#include "likeness/error.h"

namespace likeness {
namespace {

thread_local std::string current_author;

}  // namespace

Author::Author(std::string name) : outer_(std::exchange(current_author, std::move(name))) {}

Author::~Author() { current_author = std::move(outer_); }

std::string Author::Current() {
  return current_author.empty() ? std::format("user {}", g_get_user_name()) : current_author;
}

std::string Access::Bar(const std::string& door) const {
  if (suspension != Suspension::kNone) return "suspended";
  if (!valid_until.empty() && valid_until < Today()) return "expired";
  if (!door.empty() && !doors.empty() && !std::ranges::contains(doors, door)) return "wrong_door";
  return {};
}

std::optional<Person> Store::Lookup(const std::string& who) {
  const std::string name = CanonicalName(who);
  if (auto person = FindById(name)) return person;
  const std::vector<Person> people = FindByName(name);
  if (people.empty()) return FindByStaffId(CanonicalStaffId(name));
  if (people.size() == 1) return people.front();
  std::string ids;
  for (const Person& person : people) {
    const std::string& staff_id = person.access.staff_id;
    ids += ", " + person.id + (staff_id.empty() ? "" : std::format(" (staff id {})", staff_id));
  }
  throw Error(ErrorCode::kAmbiguousPerson,
              std::format("{} people are called '{}'. Give an id in place of the name: {}.",
                          people.size(), name, ids.substr(2)));
}

Person Store::Find(const std::string& who) {
  if (auto person = Lookup(who)) return *person;
  throw Error(ErrorCode::kUnknownPerson,
              std::format("nobody called '{}' is enrolled. Run `likeness people list`.", who));
}

void Store::Grant(const std::string& id, const Access& access) {
  if (const auto holder = FindByBadge(access.badge); holder && holder->id != id) {
    throw Error(ErrorCode::kBadgeTaken,
                std::format("'{}' has that badge. Check the number, or first run `likeness people "
                            "set {} --badge none`.",
                            holder->name, holder->id));
  }
  SetAccess(id, access);
}

}  // namespace likeness
