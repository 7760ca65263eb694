#pragma once

#include <SQLiteCpp/Database.h>

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "likeness/engine.h"

namespace likeness {

// The main faces of photos under one pack, by the photos' bytes. A cache that fails only stops
// being used. Safe on several threads.
class FaceCache {
 public:
  // One face with its mirror image, or none.
  using Faces = std::vector<EmbeddedFace>;

  // With an empty `folder` it holds nothing.
  FaceCache(const std::filesystem::path& folder, const ModelInfo& model);

  [[nodiscard]] std::string KeyOf(const Photo& photo) const;
  [[nodiscard]] std::optional<Faces> Find(const std::string& key);
  void Keep(const std::string& key, const Faces& faces);

  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void Use(const std::function<void(SQLite::Database&)>& use);

  std::filesystem::path file_;
  ModelInfo model_;
  std::string pack_key_;
  std::mutex mutex_;
  std::optional<SQLite::Database> database_;
  std::string problem_;
};

}  // namespace likeness
