#include "likeness/gallery.h"

#include <format>
#include <mutex>

#include "core/calendar.h"
#include "core/digest.h"
#include "core/files.h"
#include "core/names.h"
#include "gallery/erasure.h"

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
  GalleryPlace place;
  std::unique_ptr<Store> store = OpenStore(place);
  std::mutex mutex;
};

Gallery::Gallery(const std::filesystem::path& address, const GalleryKey& key)
    : state_(std::make_unique<State>(GalleryPlace(address, key))) {}
Gallery::Gallery(Gallery&&) noexcept = default;
Gallery& Gallery::operator=(Gallery&&) noexcept = default;
Gallery::~Gallery() = default;

std::filesystem::path Gallery::DefaultFile() { return UserDataFolder() / "gallery.db"; }

std::vector<Person> Gallery::People(const std::string& search) const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<Person> people = state_->store->People();
  if (search.empty()) return people;
  const std::string wanted = Folded(CanonicalName(search));
  std::erase_if(people, [&](const Person& person) {
    return !Folded(person.name + '\n' + person.access.staff_id + '\n' + person.access.badge)
                .contains(wanted);
  });
  return people;
}

std::vector<Person> Gallery::Named(const std::string& name) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->FindByName(CanonicalName(name));
}

std::optional<Person> Gallery::HolderOf(const std::string& badge) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->FindByBadge(CanonicalBadge(badge));
}

Person Gallery::Find(const std::string& who) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->Find(who);
}

std::vector<SampleInfo> Gallery::Samples(const std::string& who) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->Samples(state_->store->Find(who).id);
}

OwnedSample Gallery::FindSample(const std::string& id) const {
  const std::scoped_lock lock(state_->mutex);
  if (const std::optional<Person> owner = state_->store->OwnerOfSample(id)) {
    for (SampleInfo& sample : state_->store->Samples(owner->id)) {
      if (sample.id == id) return {*owner, std::move(sample)};
    }
  }
  throw Error(ErrorCode::kNotFound,
              std::format("no sample has the id '{:.64}'. List the person's samples.", id));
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

Person Gallery::Set(const std::string& who, const AccessChange& change,
                    const std::optional<std::string>& name) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  Person person;
  store.Transact([&] {
    person = store.Find(who);
    Apply(change, person.access);
    store.Grant(person.id, person.access);
    if (!name) return;
    person.name = CanonicalName(*name);
    CheckNameIsFree(store, person);
    store.Rename(person.id, person.name);
  });
  return person;
}

Person Gallery::Rename(const std::string& who, const std::string& name) {
  return Set(who, {}, name);
}

Person Gallery::Remove(const std::string& who) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  Person person;
  store.Transact([&] {
    person = store.Find(who);
    store.Remove(person.id);
  });
  EraseTraces(store, state_->place);
  return person;
}

std::size_t Gallery::RemoveEveryone() {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  std::vector<Person> people;
  store.Transact([&] {
    people = store.People();
    for (const Person& person : people) store.Remove(person.id);
  });
  EraseTraces(store, state_->place);
  return people.size();
}

std::vector<OwnedSample> Gallery::RemoveSamples(std::span<const std::string> ids) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  std::vector<OwnedSample> removed;
  store.Transact([&] {
    for (const std::string& id : ids) {
      std::optional<Person> owner = store.OwnerOfSample(id);
      if (!owner) continue;
      store.RemoveSample(owner->id, id);
      --owner->samples;
      removed.push_back({std::move(*owner), {.id = id}});
    }
  });
  EraseTraces(store, state_->place);
  return removed;
}

std::vector<AuditEntry> Gallery::Audit(std::size_t limit,
                                       std::optional<std::int64_t> before) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->store->Audit(limit, before.value_or(INT64_MAX));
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
