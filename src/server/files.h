#pragma once

#include <map>
#include <string_view>

namespace likeness::server {

// The files of web/ and the OpenAPI file, by name, as the build put them into the program.
[[nodiscard]] const std::map<std::string_view, std::string_view>& BuiltInFiles();

}  // namespace likeness::server
