#pragma once

#include <optional>
#include <string>
#include <vector>

namespace likeness {

// The groups of a regular expression that matches all of `text`, ignoring case; [0] is the text.
// Empty if it does not match.
[[nodiscard]] std::vector<std::string> Match(const std::string& pattern, const std::string& text);

// on, true, yes or 1; off, false, no or 0; in any case. Nothing for other text.
[[nodiscard]] std::optional<bool> ParseSwitch(const std::string& text);

// Only the scheme, host and port of an address, since a password may be in any other part.
[[nodiscard]] std::string PublicAddress(const std::string& address);

// `text`, less the secret parts of whatever in it looks like an address.
[[nodiscard]] std::string WithoutPasswords(const std::string& text);

}  // namespace likeness
