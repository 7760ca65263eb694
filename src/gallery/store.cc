// The rules on people that hold in every kind of store.

#include "gallery/store.h"

#include <format>

#include "core/names.h"
#include "likeness/error.h"

namespace likeness {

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
