#pragma once

#include <expected>
#include <string>

namespace likeness {

// A function of a shared module, which stays loaded; or the loader's complaint.
[[nodiscard]] std::expected<void*, std::string> LoadFunction(const char* module_name,
                                                             const char* name);

}  // namespace likeness
