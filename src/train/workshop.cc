// A checkpoint is a line of JSON, and then floats as they lie in memory.

#include "train/workshop.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <fstream>

#include "core/digest.h"
#include "core/files.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;

fs::path MadePrivate(const fs::path& folder) {
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
  return folder;
}

Error Damaged(const fs::path& folder) {
  return {ErrorCode::kInvalidData,
          std::format("the checkpoint in '{}' is damaged, or of another version. Run `likeness "
                      "models remove {}`, and train again.",
                      folder.string(), folder.filename().string())};
}

std::string FingerprintOf(const Workshop::Values& values) {
  std::string all;
  for (const std::span<float> part : values) all += Fingerprint(BytesOf(part));
  return Fingerprint(all);
}

}  // namespace

Workshop::Workshop(fs::path folder)
    : folder_(std::move(folder)),
      checkpoint_(folder_ / "checkpoint"),
      lock_(MadePrivate(folder_), false) {
  if (!lock_) {
    throw Error(ErrorCode::kModelExists,
                std::format("'{}' is being trained by another process. Choose another name.",
                            folder_.filename().string()));
  }
  // What a killed run left may be of other photos.
  if (HasCheckpoint()) return;
  for (const fs::path& left : fs::directory_iterator(folder_)) fs::remove_all(left);
}

Workshop::~Workshop() {
  std::error_code ignored;
  if (!fs::exists(checkpoint_, ignored)) fs::remove_all(folder_, ignored);
}

bool Workshop::HasCheckpoint() const { return fs::exists(checkpoint_); }

void Workshop::Save(const nlohmann::json& notes, const Values& values) const {
  const nlohmann::json head = {{"format", kFormat},
                               {"notes", notes},
                               {"of_notes", Fingerprint(notes.dump())},
                               {"of_values", FingerprintOf(values)}};
  std::string bytes = head.dump() + "\n";
  bytes.reserve(std::ranges::fold_left(
      values, bytes.size(), [](std::size_t size, auto part) { return size + part.size_bytes(); }));
  for (const std::span<float> part : values) bytes += BytesOf(part);
  WriteFile(checkpoint_, bytes, 0600);
}

nlohmann::json Workshop::Notes() const {
  std::ifstream file(checkpoint_, std::ios::binary);
  std::string line;
  std::getline(file, line);
  nlohmann::json head = nlohmann::json::parse(line, nullptr, false);
  if (!head.is_object() || head["format"] != kFormat ||
      head["of_notes"] != Fingerprint(head["notes"].dump())) {
    throw Damaged(folder_);
  }
  return head["notes"];
}

void Workshop::Restore(const Values& values) const {
  std::ifstream file(checkpoint_, std::ios::binary);
  std::string line;
  std::getline(file, line);
  for (const std::span<float> part : values)
    file.read(reinterpret_cast<char*>(part.data()),
              static_cast<std::streamsize>(part.size_bytes()));
  if (nlohmann::json::parse(line)["of_values"] != FingerprintOf(values)) throw Damaged(folder_);
}

void Workshop::DropCheckpoint() const { fs::remove(checkpoint_); }

}  // namespace likeness
