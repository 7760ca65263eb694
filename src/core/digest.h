#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace likeness {

// For code that calls libsodium itself.
void StartSodium();
[[nodiscard]] inline const unsigned char* Unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
[[nodiscard]] inline unsigned char* Writable(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

// SHA-256 in hexadecimal, as publishers of weights state it.
[[nodiscard]] std::string Sha256(std::string_view bytes);

// BLAKE2b-256 in hexadecimal: faster, for what only Likeness checks.
[[nodiscard]] std::string Fingerprint(std::string_view bytes);

[[nodiscard]] std::string ToBase64(std::string_view bytes);
// Nothing unless all of it is base64, with its padding.
[[nodiscard]] std::optional<std::string> FromBase64(std::string_view text);

[[nodiscard]] std::string RandomBytes(std::size_t count);

// 128 random bits, written as a version 4 UUID.
[[nodiscard]] std::string RandomId();
[[nodiscard]] bool IsRandomId(const std::string& text);

}  // namespace likeness
