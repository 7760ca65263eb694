#include "core/files.h"

#include <glib.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <fstream>
#include <system_error>

#include "core/digest.h"

namespace likeness {

namespace fs = std::filesystem;

std::string ReadFile(const fs::path& path, ErrorCode code, std::size_t limit, ErrorCode too_large) {
  const auto unreadable = [&] {
    return Error(code, std::format("cannot read '{}': {}. Check the path and its permissions.",
                                   path.string(), g_strerror(errno)));
  };
  const auto check_size = [&](std::size_t size) {
    if (size <= limit) return;
    throw Error(too_large, std::format("'{}' is over the limit of {} MB. Use a smaller file.",
                                       path.string(), limit / 1'000'000));
  };
  std::error_code no_size;
  const std::size_t size = fs::file_size(path, no_size);
  if (!no_size) check_size(size);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw unreadable();

  constexpr std::size_t kPipeChunk = 1 << 20;
  const std::size_t chunk = no_size ? kPipeChunk : size + 1;
  std::string bytes;
  while (file) {
    const std::size_t held = bytes.size();
    bytes.resize(held + chunk);
    file.read(bytes.data() + held, static_cast<std::streamsize>(chunk));
    if (file.bad()) throw unreadable();
    bytes.resize(held + file.gcount());
    check_size(bytes.size());
  }
  return bytes;
}

std::string ReadFile(const fs::path& path, ErrorCode code) {
  constexpr std::size_t kLimit = 2'000'000'000;
  return ReadFile(path, code, kLimit, code);
}

std::string ReadText(const fs::path& path) {
  constexpr std::size_t kLimit = 100'000'000;
  std::string text = ReadFile(path, ErrorCode::kInvalidData, kLimit, ErrorCode::kInvalidData);
  if (const char* end = nullptr; g_utf8_validate_len(text.data(), text.size(), &end) == FALSE) {
    throw Error(ErrorCode::kInvalidData,
                std::format("'{}' is not UTF-8 text, from line {}. Save it as UTF-8; in Excel, as "
                            "\"CSV UTF-8\".",
                            path.string(), std::count(text.c_str(), end, '\n') + 1));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

void WriteFile(const fs::path& path, std::string_view bytes, int mode) {
  g_autoptr(GError) error = nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags.
  const auto flags = static_cast<GFileSetContentsFlags>(G_FILE_SET_CONTENTS_CONSISTENT |
                                                        G_FILE_SET_CONTENTS_DURABLE);
  if (g_file_set_contents_full(path.c_str(), bytes.data(), std::ssize(bytes), flags, mode,
                               &error) == FALSE) {
    throw Error(ErrorCode::kIo,
                std::format("cannot write '{}': {}. Check the folder's permissions and free space.",
                            path.string(), error->message));
  }
}

fs::path UserDataFolder() { return fs::path(g_get_user_data_dir()) / "likeness"; }

ScratchFolder::ScratchFolder(const fs::path& parent) : path_(parent / (".partial-" + RandomId())) {
  fs::create_directories(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace likeness
