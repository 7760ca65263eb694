#include "models/pack.h"

#include <format>

#include "core/digest.h"

namespace likeness {

namespace fs = std::filesystem;

bool IsPack(const fs::path& folder) { return fs::exists(folder / kManifestFile); }

Pack::Pack(fs::path folder)
    : folder_(std::move(folder)),
      manifest_(Manifest::Parse(ReadFile(folder_ / kManifestFile, ErrorCode::kInvalidModel),
                                folder_ / kManifestFile)) {}

Pack Pack::Open(const ModelLibrary& library, const std::string& name) {
  const fs::path folder = library.Locate(name);
  if (!folder.empty()) return Pack(folder);
  throw Error(ErrorCode::kModelNotFound,
              std::format("the model pack '{}' is not installed. Run `likeness models {}`.", name,
                          name == "standard" ? "get standard" : "list"));
}

ModelInfo Pack::Info() const {
  return {.name = folder_.filename(),
          .summary = manifest_.summary,
          .digest = manifest_.Digest(),
          .dimensions = manifest_.embedder.dimensions,
          .folder = folder_,
          .calibrated = fs::exists(folder_ / kScoringFile),
          .licences = manifest_.licences,
          .problem = {}};
}

std::string Pack::Read(const std::string& file) const {
  const fs::path path = folder_ / file;
  if (const auto expected = manifest_.fingerprints.find(file);
      expected != manifest_.fingerprints.end() && fs::exists(path)) {
    std::string bytes = ReadFile(path, ErrorCode::kInvalidModel);
    if (Fingerprint(bytes) == expected->second) return bytes;
  }
  throw Error(ErrorCode::kInvalidModel,
              std::format("'{}' is missing or was changed after it was installed. Install the pack "
                          "again, with `likeness models get` or `likeness models add`.",
                          path.string()));
}

std::optional<std::string> Pack::ReadScoring() const {
  if (!fs::exists(folder_ / kScoringFile)) return std::nullopt;
  return ReadFile(folder_ / kScoringFile, ErrorCode::kInvalidModel);
}

PackWriter::PackWriter(fs::path folder, Manifest manifest)
    : folder_(std::move(folder)),
      manifest_(std::move(manifest)),
      scratch_(folder_.parent_path()),
      draft_(scratch_.path() / "new") {
  if (fs::exists(folder_) && !IsPack(folder_) && !fs::is_empty(folder_)) {
    throw Error(ErrorCode::kModelExists,
                std::format("'{}' exists and is not a model pack. Move it out of the way.",
                            folder_.string()));
  }
  fs::create_directory(draft_);
}

void PackWriter::Write(const std::string& file, std::string_view bytes) {
  WriteFile(draft_ / file, bytes);
  manifest_.fingerprints[file] = Fingerprint(bytes);
}

void PackWriter::WriteScoring(std::string_view text) { WriteFile(draft_ / kScoringFile, text); }

Pack PackWriter::Commit() {
  WriteFile(draft_ / kManifestFile, manifest_.ToText());
  if (fs::exists(folder_)) fs::rename(folder_, scratch_.path() / "old");
  fs::rename(draft_, folder_);
  return Pack(folder_);
}

}  // namespace likeness
