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
