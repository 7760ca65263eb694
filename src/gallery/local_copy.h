#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "gallery/store.h"

namespace likeness {

// What a machine keeps of a gallery on PostgreSQL: its people, sealed as they are there and with no
// crops, and the events that have not arrived there yet. Its processes share the one file.
class LocalCopy {
 public:
  // Makes the file if there is none.
  explicit LocalCopy(const GalleryPlace& place);

  // In the user's XDG state folder.
  [[nodiscard]] static std::filesystem::path FileFor(const std::filesystem::path& gallery);
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  // Brings it up to date, unless another process is doing that. It ends early on `stop`.
  void Follow(Database& source, const std::function<bool()>& stop = {});
  // Moves its events to `target`. One that is sent twice, as after a crash, is stored once.
  void Deliver(Store& target);

  // The rest is safe on any thread. An event is on disk once this returns.
  void Spool(const Event& event) const;
  // How long ago it was last known to be up to date; nothing if never, or if the clock was put
  // back.
  [[nodiscard]] std::optional<std::chrono::duration<double>> Age() const;
  // Whether it is all of one moment. `copy` is a connection to it, inside a Read.
  [[nodiscard]] static bool IsWhole(Database& copy);

 private:
  void Write(const Database::Work& work);

  std::filesystem::path file_;
  // Its time of change is that of the last contact. It is also the lock of whoever follows.
  std::filesystem::path stamp_;
  GalleryKey key_;
  std::unique_ptr<Store> store_;
  bool unscrubbed_ = false;
};

}  // namespace likeness
