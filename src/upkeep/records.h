#pragma once

#include "gallery/store.h"
#include "wire/results.h"

// The lines of an export, which docs/backup.md specifies. Reading one checks it, and throws Error
// or a Json::exception.
namespace likeness::records {

inline constexpr const char* kKind = "likeness-gallery";
inline constexpr int kVersion = 1;

struct Head {
  // None for a gallery that is tied to no pack.
  std::optional<GalleryModel> model;
  std::string calibration;
  bool keeps_crops = true;
};

[[nodiscard]] Json Write(const Head& head);
[[nodiscard]] Json Write(const Person& person);
[[nodiscard]] Json Write(const StoredSample& sample, const std::string& person);
[[nodiscard]] Json Write(const Event& event);
[[nodiscard]] Json Write(const AuditEntry& entry);

[[nodiscard]] Head ReadHead(const Json& line);
[[nodiscard]] Person ReadPerson(const Json& line);
[[nodiscard]] StoredSample ReadSample(const Json& line, int dimensions);
[[nodiscard]] Event ReadEvent(const Json& line);
[[nodiscard]] AuditEntry ReadAuditEntry(const Json& line);

}  // namespace likeness::records
