#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "models/pack.h"

namespace likeness {

// `base` with an embedder that takes faces framed as `standard` frames them, at `side` pixels. The
// caller names the weights.
[[nodiscard]] Manifest WithOtherEmbedder(Manifest base, int side,
                                         const Preprocessing& preprocessing, int dimensions);

// Writes a pack as `folder`, with no scoring. Of the files that `manifest` names, those that are
// not in `files` come from `base`.
Pack Derive(const Pack& base, const std::filesystem::path& folder, Manifest manifest,
            const std::map<std::string, std::string_view>& files);

}  // namespace likeness
