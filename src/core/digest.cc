#include "core/digest.h"

#include <glib.h>
#include <sodium.h>

#include <array>

#include "likeness/error.h"

namespace likeness {
namespace {

template <std::size_t kSize>
std::string Hex(const std::array<unsigned char, kSize>& bytes) {
  std::array<char, (2 * kSize) + 1> text{};
  return sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
}

}  // namespace

void StartSodium() {
  static const int kStatus = sodium_init();
  if (kStatus < 0) throw Error(ErrorCode::kInternal, "libsodium failed to start.");
}

std::string Sha256(std::string_view bytes) {
  StartSodium();
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), Unsigned(bytes), bytes.size());
  return Hex(hash);
}

std::string Fingerprint(std::string_view bytes) {
  StartSodium();
  std::array<unsigned char, crypto_generichash_BYTES> hash{};
  crypto_generichash(hash.data(), hash.size(), Unsigned(bytes), bytes.size(), nullptr, 0);
  return Hex(hash);
}

std::string ToBase64(std::string_view bytes) {
  g_autofree const char* text = g_base64_encode(Unsigned(bytes), bytes.size());
  return text;
}

std::optional<std::string> FromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  if (sodium_base642bin(Writable(bytes), bytes.size(), text.data(), text.size(), nullptr, &size,
                        nullptr, sodium_base64_VARIANT_ORIGINAL) != 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

std::string RandomBytes(std::size_t count) {
  StartSodium();
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), bytes.size());
  return bytes;
}

std::string RandomId() {
  StartSodium();
  std::array<unsigned char, 16> bits{};
  randombytes_buf(bits.data(), bits.size());
  bits[6] = (bits[6] & 0x0FU) | 0x40U;  // The version.
  bits[8] = (bits[8] & 0x3FU) | 0x80U;  // The variant.
  std::string id = Hex(bits);
  for (const int at : {8, 13, 18, 23}) id.insert(at, 1, '-');
  return id;
}

bool IsRandomId(const std::string& text) {
  return !text.contains('\0') && g_uuid_string_is_valid(text.c_str()) != FALSE;
}

}  // namespace likeness
