#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <filesystem>

#include "likeness/error.h"

namespace likeness {

// Opens a gallery file, having checked its kind and format version before any write.
[[nodiscard]] SQLite::Database OpenGalleryFile(const std::filesystem::path& file);

// Says what a failure of SQLite means for the user.
[[nodiscard]] Error Explain(const SQLite::Exception& failure, const std::filesystem::path& file);

}  // namespace likeness
