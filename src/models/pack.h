#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/files.h"
#include "models/manifest.h"

namespace likeness {

inline constexpr const char* kManifestFile = "manifest.json";
// The comparator and its calibration. A pack without it compares by cosine and cannot decide.
inline constexpr const char* kScoringFile = "scoring.json";
// The matrices of a learned comparator.
inline constexpr const char* kMetricFile = "metric.bin";

// A pack's folder, which gives the pack its name. Faults are thrown as kInvalidModel.
class Pack {
 public:
  explicit Pack(std::filesystem::path folder);

  // Throws kModelNotFound, saying how to install it.
  [[nodiscard]] static Pack Open(const ModelLibrary& library, const std::string& name);

  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  [[nodiscard]] ModelInfo Info() const;

  // The bytes of one of its files, checked against the manifest.
  [[nodiscard]] std::string Read(const std::string& file) const;
  [[nodiscard]] std::optional<std::string> ReadScoring() const;

 private:
  std::filesystem::path folder_;
  Manifest manifest_;
};

[[nodiscard]] bool IsPack(const std::filesystem::path& folder);

// Writes a pack out of sight, and moves it into place once it is whole.
class PackWriter {
 public:
  PackWriter(std::filesystem::path folder, Manifest manifest);

  void Write(const std::string& file, std::string_view bytes);
  void WriteScoring(std::string_view text);

  // Replaces any pack that is there.
  Pack Commit();

 private:
  std::filesystem::path folder_;
  Manifest manifest_;
  ScratchFolder scratch_;
  std::filesystem::path draft_;
};

}  // namespace likeness
