#include "likeness/gallery.h"

#include <format>
#include <mutex>

#include "core/calendar.h"
#include "core/digest.h"
#include "core/files.h"
#include "core/names.h"
#include "gallery/store.h"

namespace likeness {

namespace {

void CheckNameIsFree(Store& store, const Person& person) {
  for (const Person& other : store.FindByName(person.name)) {
    if (other.id == person.id) continue;
    throw Error(ErrorCode::kNameTaken,
                std::format("someone else is called '{}'. Choose another name.", person.name));
  }
}

void Apply(const AccessChange& change, Access& access) {
  if (change.badge) access.badge = change.badge->empty() ? "" : CanonicalBadge(*change.badge);
  if (change.suspended) {
    access.suspension = *change.suspended ? Suspension::kByOperator : Suspension::kNone;
  }
  if (change.valid_until) {
    if (!change.valid_until->empty()) CheckDay(*change.valid_until);
    access.valid_until = *change.valid_until;
  }
  if (change.doors) {
    access.doors = *change.doors;
    for (std::string& door : access.doors) door = CanonicalName(door);
  }
  if (change.mode) {
    access.mode = *change.mode;
    if (access.mode != Mode::kFace && access.badge.empty()) {
      throw Error(
          ErrorCode::kInvalidArgument,
          std::format("the mode '{}' needs a badge. Add --badge NUMBER.", ToString(access.mode)));
    }
  }
}

}  // namespace

struct Gallery::State {
  std::unique_ptr<Store> store;
  std::mutex mutex;
};

Gallery::Gallery(const std::filesystem::path& file)
    : state_(std::make_unique<State>(OpenStore(file))) {}
Gallery::Gallery(Gallery&&) noexcept = default;
Gallery& Gallery::operator=(Gallery&&) noexcept = default;
Gallery::~Gallery() = default;

std::filesystem::path Gallery::DefaultFile() { return UserDataFolder() / "gallery.db"; }

std::vector<Person> Gallery::People() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->People();
}

Person Gallery::Find(const std::string& who) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->Find(who);
}

std::vector<SampleInfo> Gallery::Samples(const std::string& who) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->Samples(state_->store->Find(who).id);
}

Person Gallery::Add(const std::string& name, const AccessChange& access) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  Person person = {.name = CanonicalName(name)};
  Apply(access, person.access);
  store.Transact([&] {
    CheckNameIsFree(store, person);
    person.id = store.AddPerson(person.name);
    store.Grant(person.id, person.access);
  });
  return person;
}

Person Gallery::Set(const std::string& who, const AccessChange& change) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  Person person;
  store.Transact([&] {
    person = store.Find(who);
    Apply(change, person.access);
    store.Grant(person.id, person.access);
  });
  return person;
}

Person Gallery::Rename(const std::string& who, const std::string& name) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  Person person;
  store.Transact([&] {
    person = store.Find(who);
    person.name = CanonicalName(name);
    CheckNameIsFree(store, person);
    store.Rename(person.id, person.name);
  });
  return person;
}

Person Gallery::Remove(const std::string& who) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  Person person;
  store.Transact([&] {
    person = store.Find(who);
    store.Remove(person.id);
  });
  store.Scrub();
  return person;
}

void Gallery::Events(EventFilter filter, const std::function<void(const Event&)>& visit) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  // The id of someone who was removed still finds their events.
  if (!filter.person.empty() && !IsRandomId(filter.person)) {
    filter.person = store.Find(filter.person).id;
  }
  if (!filter.door.empty()) filter.door = CanonicalName(filter.door);
  if (!filter.since.empty()) filter.since = ParseTime(filter.since, false);
  if (!filter.until.empty()) filter.until = ParseTime(filter.until, true);
  store.events().Expire();
  store.events().Read(filter, visit);
}

}  // namespace likeness
