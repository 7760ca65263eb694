#include "gallery/tables.h"

#include "core/deferred.h"

namespace likeness {

void GalleryTables::Enter(Use use, const Database::Work& work) {
  const std::thread::id thread = std::this_thread::get_id();
  const auto locked = [&](const auto& action) {
    const std::scoped_lock lock(mutex_);
    return action();
  };
  if (locked([&] { return settings_.contains(thread); })) {
    work();
    return;
  }
  const Deferred leave([&] { locked([&] { settings_.erase(thread); }); });
  (database().*(use == Use::kWrite ? &Database::Write : &Database::Read))([&] {
    if (use == Use::kWrite) Upgrade(database());
    const Settings settings = ReadSettings(database());
    locked([&] { settings_[thread] = settings; });
    work();
  });
}

Settings& GalleryTables::settings() {
  const std::scoped_lock lock(mutex_);
  return settings_.at(std::this_thread::get_id());
}

Seal GalleryTables::seal() {
  const std::string& header = settings().seal;
  const std::scoped_lock lock(mutex_);
  if (!seal_ || seal_->header() != header) seal_ = Seal::Unlock(header, key_, database_->name());
  return *seal_;
}

void GalleryTables::SetSeal(const Seal& seal, GalleryKey key) {
  database_->Execute("UPDATE model SET seal = $1", seal.header());
  settings().seal = seal.header();
  const std::scoped_lock lock(mutex_);
  key_ = std::move(key);
  seal_ = seal;
}

}  // namespace likeness
