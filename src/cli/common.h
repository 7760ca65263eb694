#pragma once

#include <filesystem>
#include <string>

#include "cli/arguments.h"
#include "cli/console.h"
#include "core/phrases.h"

namespace likeness::cli {

// --gallery, or the default.
[[nodiscard]] GalleryPlace PlaceOf(const Arguments& arguments);
[[nodiscard]] Gallery OpenGallery(const Arguments& arguments);

enum class Needs : std::uint8_t { kPhotosOnly, kGallery };

// A command on photos alone looks at a gallery only if one is named, for its pack and its
// calibration; and not at one of another pack than --model.
[[nodiscard]] Engine OpenEngine(const Arguments& arguments, Needs needs, Console& console);

// For doors. The command line and the variables come before `file`, a config file's options.
[[nodiscard]] EngineOptions Overridden(EngineOptions file, const Arguments& arguments);

// Writes folder/id.jpg for its owner alone, and returns that path.
[[nodiscard]] std::string SaveCrop(const std::filesystem::path& folder, const std::string& id,
                                   const std::string& jpeg);

using likeness::Describe;
using likeness::ToJson;
// One line.
[[nodiscard]] std::string Describe(const Event& event);

// A photo with no face is part of a measurement. A file that cannot be read is the user's to fix,
// and makes the exit status that this returns a failure.
[[nodiscard]] int ReportFailures(const std::vector<PhotoFailure>& failures, Console& console);

}  // namespace likeness::cli
