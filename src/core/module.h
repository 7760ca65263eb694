#pragma once

#include <expected>
#include <string>

namespace likeness {

// A function of a shared module, which stays loaded; or the loader's complaint.
[[nodiscard]] std::expected<void*, std::string> LoadFunction(const char* file, const char* name);

}  // namespace likeness
