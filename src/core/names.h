#pragma once

#include <string>
#include <string_view>

namespace likeness {

// The one spelling under which a person's name is stored and looked up: composed (NFC), with no
// space around it. Throws kInvalidName for a name that is empty, over 200 characters, not UTF-8, or
// holds a control character.
[[nodiscard]] std::string CanonicalName(std::string_view name);

// The same for an id in a staff list. A number loses its leading zeros, as it does in a
// spreadsheet.
[[nodiscard]] std::string CanonicalStaffId(std::string_view id);

// The same for a badge, which is also put in capitals. Throws kInvalidArgument for anything but up
// to 64 letters, digits, '-', '_' and ':'.
[[nodiscard]] std::string CanonicalBadge(std::string_view badge);

// UTF-8 with no case.
[[nodiscard]] std::string Caseless(std::string_view text);
// The same with no accents either, for searching.
[[nodiscard]] std::string Folded(std::string_view text);

// UTF-8 with no space of any kind around it.
[[nodiscard]] std::string Trimmed(std::string_view text);

}  // namespace likeness
