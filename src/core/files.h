#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "likeness/error.h"

namespace likeness {

// The bytes of a file or pipe. Throws `code` if it cannot be read, and `too_large` if it holds more
// than `limit` bytes, which a regular file is refused for unread.
[[nodiscard]] std::string ReadFile(const std::filesystem::path& path, ErrorCode code,
                                   std::size_t limit, ErrorCode too_large);
[[nodiscard]] std::string ReadFile(const std::filesystem::path& path, ErrorCode code);

// A UTF-8 file of up to 100 MB, less any byte-order mark. Throws kInvalidData.
[[nodiscard]] std::string ReadText(const std::filesystem::path& path);

// Replaces `path` in one step, durably: a crash leaves the old file or the new one.
void WriteFile(const std::filesystem::path& path, std::string_view bytes, int mode = 0644);

// Numbers as they lie in memory.
[[nodiscard]] inline std::string_view BytesOf(std::span<const float> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Where a user's galleries and packs are kept by default: likeness/ in the XDG data folder.
[[nodiscard]] std::filesystem::path UserDataFolder();

// The same in the XDG cache folder, and the file there that holds the embeddings of photos.
[[nodiscard]] std::filesystem::path UserCacheFolder();
inline constexpr const char* kFaceCacheFile = "embeddings.db";

// What came with the library: lib/likeness/NAME.so and share/likeness, wherever that lib is.
[[nodiscard]] std::filesystem::path ProgramModule(const std::string& name);
[[nodiscard]] std::filesystem::path ProgramDataFolder();

// Deletes a SQLite file and its journals. Returns their size in bytes.
std::size_t RemoveDatabase(const std::filesystem::path& file);

// A file that only its owner can read, which is written out of sight, as NAME.partial. It takes the
// place of `path` only if it is finished.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& path);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  [[nodiscard]] const std::filesystem::path& path() const { return draft_; }
  // Durably.
  void Finish() const;

 private:
  std::filesystem::path place_;
  std::filesystem::path draft_;
};

// Shuts out other processes that lock the same file or folder, for as long as it lives.
class FileLock {
 public:
  // Unless it may `wait`, it may fail to get the lock.
  FileLock(const std::filesystem::path& path, bool wait);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  explicit operator bool() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

// Makes an empty file that only its owner can read, and its folders, unless it is there.
void TouchPrivate(const std::filesystem::path& path);

// A new folder that is deleted, with all that is in it, when this goes out of scope.
class ScratchFolder {
 public:
  // Makes it inside `parent`, under a hidden name.
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace likeness
