#pragma once

#include <string>
#include <string_view>

namespace likeness {

// SHA-256 in hexadecimal, as publishers of weights state it.
[[nodiscard]] std::string Sha256(std::string_view bytes);

// BLAKE2b-256 in hexadecimal: faster, for what only Likeness checks.
[[nodiscard]] std::string Fingerprint(std::string_view bytes);

// 128 random bits, written as a version 4 UUID.
[[nodiscard]] std::string RandomId();
[[nodiscard]] bool IsRandomId(const std::string& text);

}  // namespace likeness
