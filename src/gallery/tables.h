#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "gallery/schema.h"
#include "gallery/seal.h"

namespace likeness {

// A gallery's database, with its settings and its seal as they are in the transaction at hand.
class GalleryTables {
 public:
  GalleryTables(std::unique_ptr<Database> database, GalleryKey key)
      : database_(std::move(database)), key_(std::move(key)) {}

  // As in Database, but either may stand inside a Write, and a Read inside a Read. A Write first
  // brings an older file to the newest format, so reading changes none.
  template <class Work>
  auto Read(const Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      Enter(Use::kRead, work);
    } else {
      decltype(work()) result{};
      Enter(Use::kRead, [&] { result = work(); });
      return result;
    }
  }
  void Write(const Database::Work& work) { Enter(Use::kWrite, work); }

  [[nodiscard]] Database& database() const { return *database_; }
  [[nodiscard]] Database* operator->() const { return database_.get(); }

  // These belong inside a Read or a Write. Whoever changes a setting also changes it here.
  [[nodiscard]] Settings& settings();
  // Throws kGalleryLocked.
  [[nodiscard]] Seal seal();
  void SetSeal(const Seal& seal, GalleryKey key);

 private:
  enum class Use : std::uint8_t { kRead, kWrite };
  void Enter(Use use, const Database::Work& work);

  std::unique_ptr<Database> database_;
  std::mutex mutex_;  // For a database in memory, which threads share.
  GalleryKey key_;
  std::optional<Seal> seal_;
  std::map<std::thread::id, Settings> settings_;
};

}  // namespace likeness
