#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "likeness/face.h"
#include "likeness/photo.h"

namespace likeness {

struct Annotation {
  Box box;
  // Drawn as plain text, in the system's fonts.
  std::string label;
  // Green if set, else red.
  bool known = false;
};

// Writes an upright, full-size JPEG copy of `photo`, with boxes and labels and with no metadata.
void SaveAnnotated(const Photo& photo, std::span<const Annotation> annotations,
                   const std::filesystem::path& file);

}  // namespace likeness
