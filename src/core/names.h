#pragma once

#include <string>
#include <string_view>

namespace likeness {

// The one spelling under which a person's name is stored and looked up: composed (NFC), with no
// space around it. Throws kInvalidName for a name that is empty, over 200 characters, not UTF-8, or
// holds a control character.
[[nodiscard]] std::string CanonicalName(std::string_view name);

}  // namespace likeness
