#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/files.h"

namespace likeness {

// The folder of an unfinished run, held against other runs of its name. It keeps people's faces, so
// only its owner may read it, and it is deleted on leaving unless it has a checkpoint.
class Workshop {
 public:
  using Values = std::vector<std::span<float>>;

  // Throws kModelExists if another run has it.
  explicit Workshop(std::filesystem::path folder);
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool HasCheckpoint() const;

  // Replaces the checkpoint in one step.
  void Save(const nlohmann::json& notes, const Values& values) const;
  // Both throw kInvalidData for a checkpoint that is damaged.
  [[nodiscard]] nlohmann::json Notes() const;
  void Restore(const Values& values) const;
  void DropCheckpoint() const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path checkpoint_;
  FileLock lock_;
};

}  // namespace likeness
