#pragma once

#include <filesystem>

namespace likeness {

// Throws kInvalidArgument unless a copy of `gallery` may be written to `file`.
void CheckDestination(const std::filesystem::path& gallery, const std::filesystem::path& file,
                      bool replace);

}  // namespace likeness
