#include "core/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <fstream>
#include <system_error>

#include "core/deferred.h"
#include "core/digest.h"

namespace likeness {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void ThrowErrno(const fs::path& path) {
  throw fs::filesystem_error("", path, {errno, std::generic_category()});
}

int OpenToRead(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) ThrowErrno(path);
  return descriptor;
}

void Sync(const fs::path& path) {
  const int descriptor = OpenToRead(path);
  const Deferred closing([&] { close(descriptor); });
  if (fsync(descriptor) != 0 && errno != EINVAL) ThrowErrno(path);
}

fs::path LibraryFolder() {
  static const fs::path kFolder = [] {
    Dl_info library = {};
    dladdr(reinterpret_cast<void*>(&LibraryFolder), &library);
    return fs::canonical(library.dli_fname).parent_path();
  }();
  return kFolder;
}

}  // namespace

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

fs::path UserCacheFolder() { return fs::path(g_get_user_cache_dir()) / "likeness"; }

fs::path ProgramModule(const std::string& name) {
  return LibraryFolder() / "likeness" / (name + ".so");
}

fs::path ProgramDataFolder() { return LibraryFolder().parent_path() / "share" / "likeness"; }

std::size_t RemoveDatabase(const fs::path& file) {
  std::size_t bytes = 0;
  for (const char* ending : {"", "-wal", "-shm", "-journal"}) {
    const fs::path part = file.string() + ending;
    std::error_code absent;
    const std::size_t size = fs::file_size(part, absent);
    if (!absent && fs::remove(part)) bytes += size;
  }
  return bytes;
}

void TouchPrivate(const fs::path& path) {
  fs::create_directories(fs::absolute(path).parent_path());
  if (mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 && errno != EEXIST) ThrowErrno(path);
}

DraftFile::DraftFile(const fs::path& path)
    : place_(fs::weakly_canonical(fs::absolute(path))), draft_(place_.string() + ".partial") {
  RemoveDatabase(draft_);
  TouchPrivate(draft_);
}

DraftFile::~DraftFile() {
  std::ignore = Attempt([&] { return RemoveDatabase(draft_); });
}

void DraftFile::Finish() const {
  Sync(draft_);
  fs::rename(draft_, place_);
  Sync(place_.parent_path());
}

FileLock::FileLock(const fs::path& path, bool wait)
    : descriptor_(OpenToRead(path)),
      held_(flock(descriptor_, LOCK_EX | (wait ? 0 : LOCK_NB)) == 0) {}

FileLock::~FileLock() { close(descriptor_); }

ScratchFolder::ScratchFolder(const fs::path& parent) : path_(parent / (".partial-" + RandomId())) {
  fs::create_directories(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace likeness
