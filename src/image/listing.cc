// Finds the photos in users' folders.

#include <glib.h>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>

#include "core/names.h"
#include "image/codec.h"
#include "likeness/error.h"
#include "likeness/photo.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

// A file with one of these endings is listed even if it is broken, so that it gets reported.
constexpr std::array kImageEndings = {".jpg",  ".jpeg", ".jpe",  ".jfif", ".png",  ".webp",
                                      ".heic", ".heif", ".avif", ".tif",  ".tiff", ".gif",
                                      ".bmp",  ".pgm",  ".ppm",  ".pnm"};

bool HasImageEnding(const fs::path& file) {
  return std::ranges::any_of(kImageEndings, [ending = file.extension()](const char* known) {
    return g_ascii_strcasecmp(ending.c_str(), known) == 0;
  });
}

bool IsPhoto(const fs::directory_entry& entry) {
  if (entry.is_other()) return false;  // Reading a pipe or a device could block for ever.
  return HasImageEnding(entry.path()) || HasImageContent(entry.path());
}

// What `folder` holds, sorted, less what operating systems and file servers leave there.
std::vector<fs::directory_entry> VisibleEntries(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && name != "__MACOSX" && name != "@eaDir") entries.push_back(entry);
  }
  std::ranges::sort(entries);
  return entries;
}

// `visited` ends loops of links. A folder that cannot be opened is listed in place of its photos,
// so that the batch reports it and goes on.
void Walk(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& photos) {
  try {
    if (!visited.insert(fs::canonical(folder)).second) return;
    for (const fs::directory_entry& entry : VisibleEntries(folder)) {
      if (entry.is_directory()) {
        Walk(entry.path(), visited, photos);
      } else if (IsPhoto(entry)) {
        photos.push_back(entry.path());
      }
    }
  } catch (const fs::filesystem_error&) {
    photos.push_back(folder);
  }
}

}  // namespace

std::vector<fs::path> ListPhotos(const fs::path& path) {
  std::error_code reported_on_reading;
  if (!fs::is_directory(path, reported_on_reading)) return {path};
  std::set<fs::path> visited;
  std::vector<fs::path> photos;
  Walk(path, visited, photos);
  return photos;
}

std::vector<PersonPhotos> ListPeoplePhotos(const fs::path& folder) {
  std::map<std::string, PersonPhotos> by_name;
  for (const fs::directory_entry& entry : VisibleEntries(folder)) {
    if (!entry.is_directory() && !IsPhoto(entry)) continue;
    const std::vector<fs::path> photos = ListPhotos(entry.path());
    if (photos.empty()) continue;
    const std::string name = entry.is_directory() ? entry.path().filename() : entry.path().stem();
    const auto canonical = Attempt([&] { return CanonicalName(name); });
    PersonPhotos& person = by_name[canonical.value_or(name)];
    person.name = name;
    person.photos.insert(person.photos.end(), photos.begin(), photos.end());
  }
  if (by_name.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' holds no photos. Lay it out as Name/photo.jpg or Name.jpg.",
                            folder.string()));
  }
  std::vector<PersonPhotos> people;
  people.reserve(by_name.size());
  for (auto& [name, person] : by_name) people.push_back(std::move(person));
  return people;
}

}  // namespace likeness
