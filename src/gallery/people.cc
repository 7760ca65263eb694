// A store's people, and their rights.

#include <algorithm>
#include <format>
#include <utility>

#include "core/calendar.h"
#include "core/digest.h"
#include "core/names.h"
#include "gallery/store.h"

namespace likeness {
namespace {

std::string ChangedFields(const Access& old, const Access& now) {
  std::string fields;
  const auto note = [&](bool changed, const char* field) {
    if (changed) fields += (fields.empty() ? "" : ", ") + std::string(field);
  };
  note(old.suspension != now.suspension,
       now.suspension == Suspension::kNone ? "resumed" : "suspended");
  note(old.staff_id != now.staff_id, "staff_id");
  note(old.badge != now.badge, "badge");
  note(old.valid_until != now.valid_until, "valid_until");
  note(old.doors != now.doors, "doors");
  note(old.mode != now.mode, "mode");
  return fields;
}

std::optional<Person> First(const std::vector<Person>& people) {
  return people.empty() ? std::nullopt : std::optional(people.front());
}

}  // namespace

std::string Access::Bar(const std::string& door) const {
  if (suspension != Suspension::kNone) return "suspended";
  if (!valid_until.empty() && valid_until < Today()) return "expired";
  if (!door.empty() && !doors.empty() && !std::ranges::contains(doors, door)) return "wrong_door";
  return {};
}

bool Store::IsEmpty() {
  return tables_.Read([&] { return !tables_->Whole("SELECT 1 FROM people LIMIT 1"); });
}

std::vector<Person> Store::People() {
  std::vector<Person> people = tables_.Read([&] { return ReadPeople(tables_, ""); });
  std::ranges::sort(people, [](const Person& a, const Person& b) {
    return std::tie(a.name, a.id) < std::tie(b.name, b.id);
  });
  return people;
}

std::vector<Person> Store::FindByHash(const char* column, const std::string& text,
                                      const std::function<std::string(const Person&)>& field) {
  if (text.empty()) return {};
  std::vector<Person> people = tables_.Read([&] {
    return ReadPeople(tables_, std::format("WHERE {} = $1", column), tables_.seal().Hash(text));
  });
  std::erase_if(people, [&](const Person& person) { return field(person) != text; });
  return people;
}

std::vector<Person> Store::FindByName(const std::string& name) {
  return FindByHash("name_hash", name, &Person::name);
}

std::optional<Person> Store::FindByStaffId(const std::string& staff_id) {
  return First(FindByHash("staff_id_hash", staff_id,
                          [](const Person& person) { return person.access.staff_id; }));
}

std::optional<Person> Store::FindByBadge(const std::string& badge) {
  return First(
      FindByHash("badge_hash", badge, [](const Person& person) { return person.access.badge; }));
}

std::optional<Person> Store::FindById(const std::string& id) {
  return First(tables_.Read([&] { return ReadPeople(tables_, "WHERE id = $1", id); }));
}

std::optional<Person> Store::OwnerOfSample(const std::string& sample) {
  return First(tables_.Read([&] {
    return ReadPeople(tables_, "WHERE id IN (SELECT person FROM samples WHERE id = $1)", sample);
  }));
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

std::string Store::AddPerson(const std::string& name) {
  const Person person = {RandomId(), name};
  WritePerson(tables_, tables_.seal(), person);
  Log("add_person", person.id);
  return person.id;
}

void Store::Rename(const std::string& id, const std::string& name) {
  Person person = Find(id);
  if (std::exchange(person.name, name) == name) return;
  WritePerson(tables_, tables_.seal(), person);
  Log("rename", id);
}

void Store::SetAccess(const std::string& id, const Access& access) {
  Person person = Find(id);
  const std::string changed = ChangedFields(std::exchange(person.access, access), access);
  if (changed.empty()) return;
  WritePerson(tables_, tables_.seal(), person);
  Log("set_access", id, changed);
}

void Store::Remove(const std::string& id) {
  tables_->Execute("DELETE FROM people WHERE id = $1", id);
  if (!IsBlank()) NoteChange(id);
  Log("remove_person", id);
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
