#pragma once

#include <filesystem>
#include <string>

#include "core/files.h"
#include "likeness/parallel.h"
#include "models/pack.h"

namespace likeness {

// A folder for each published pack: its manifest and scoring, and where its weights come from.
[[nodiscard]] std::filesystem::path CatalogueFolder();

// Builds the published pack `name` as `folder`; ModelLibrary::Get explains `from`.
Pack InstallFromCatalogue(const std::string& name, const std::filesystem::path& folder,
                          const std::string& from, const Progress& progress);

}  // namespace likeness
