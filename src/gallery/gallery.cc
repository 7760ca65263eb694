#include "likeness/gallery.h"

#include <format>
#include <mutex>

#include "core/files.h"
#include "core/names.h"
#include "gallery/store.h"

namespace likeness {

Person Store::Find(const std::string& who) {
  const std::string name = CanonicalName(who);
  if (auto person = FindById(name)) return *person;
  if (auto person = FindByName(name)) return *person;
  throw Error(ErrorCode::kUnknownPerson,
              std::format("nobody called '{}' is enrolled. Run `likeness people list`.", name));
}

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

Person Gallery::Rename(const std::string& who, const std::string& name) {
  const std::scoped_lock lock(state_->mutex);
  Store& store = *state_->store;
  Person person;
  store.Transact([&] {
    person = store.Find(who);
    person.name = CanonicalName(name);
    if (const auto other = store.FindByName(person.name); other && other->id != person.id) {
      throw Error(ErrorCode::kNameTaken,
                  std::format("someone else is called '{}'. Choose another name.", person.name));
    }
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

}  // namespace likeness
