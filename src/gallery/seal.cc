// A header is "KIND SALT CHECK". docs/security.md gives the whole format, which must never change.

#include "gallery/seal.h"

#include <sodium.h>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <mutex>
#include <ranges>
#include <vector>

#include "core/digest.h"
#include "core/files.h"
#include "core/pattern.h"
#include "likeness/error.h"

namespace likeness {

struct Seal::Keys {
  using Key = std::array<unsigned char, 32>;

  explicit Keys(const Key& master) {
    for (std::uint64_t number = 1; Key* key : {&cipher, &hash, &check})
      crypto_kdf_derive_from_key(key->data(), key->size(), number++, "likeness", master.data());
  }
  Keys(const Keys&) = delete;
  Keys& operator=(const Keys&) = delete;
  ~Keys() {
    for (Key* key : {&cipher, &hash}) sodium_memzero(key->data(), key->size());
  }

  [[nodiscard]] std::string Check() const {
    return ToBase64(std::string(check.begin(), check.end()));
  }

  Key cipher{};
  Key hash{};
  Key check{};
};

namespace {

constexpr std::size_t kNonceBytes = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr std::size_t kTagBytes = crypto_aead_xchacha20poly1305_ietf_ABYTES;
constexpr std::size_t kShortestPassphrase = 12;
constexpr const char* kKeyLine = "likeness-key-[0-9a-f]{64}";
constexpr const char* kByKey = "blake2b";
constexpr const char* kByPassphrase = "argon2id";

struct Secret {
  std::string kind;
  std::string text;
};

// An editor may have added a byte-order mark, or line ends.
void AddSecrets(std::string_view text, std::vector<Secret>& secrets) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  const std::size_t before = secrets.size();
  for (const auto line : text | std::views::split('\n')) {
    const auto key =
        Match(std::format(R"(\s*({})\s*)", kKeyLine), std::ranges::to<std::string>(line));
    if (!key.empty()) secrets.emplace_back(kByKey, key[1]);
  }
  if (secrets.size() == before && !text.empty())
    secrets.emplace_back(kByPassphrase, std::string(text));
}

std::vector<Secret> SecretsOf(const GalleryKey& key) {
  constexpr std::size_t kLongestFile = 1'000'000;
  std::vector<Secret> secrets;
  AddSecrets(key.passphrase, secrets);
  if (!key.file.empty())
    AddSecrets(
        ReadFile(key.file, ErrorCode::kGalleryLocked, kLongestFile, ErrorCode::kGalleryLocked),
        secrets);
  return secrets;
}

// Remembered, since a passphrase is slow on purpose and a server opens its gallery for each
// request.
std::shared_ptr<const Seal::Keys> Derive(const Secret& secret, const std::string& salt) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Seal::Keys>> known;
  const std::scoped_lock lock(mutex);
  auto& keys = known[Fingerprint(salt + secret.text)];
  if (keys) return keys;
  Seal::Keys::Key master{};
  if (secret.kind == kByKey) {
    crypto_generichash(master.data(), master.size(), Unsigned(secret.text), secret.text.size(),
                       Unsigned(salt), salt.size());
  } else if (crypto_pwhash(master.data(), master.size(), secret.text.data(), secret.text.size(),
                           Unsigned(salt), 3, std::size_t{256} << 20U,
                           crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw Error(ErrorCode::kGalleryLocked,
                "a passphrase needs 256 MB of free memory. Free some, or use a key file.");
  }
  keys = std::make_shared<const Seal::Keys>(master);
  sodium_memzero(master.data(), master.size());
  return keys;
}

Error Broken() {
  return {ErrorCode::kGalleryUnusable,
          "an encrypted record does not open: it is damaged, or was changed or copied from another "
          "person "
          "without the key. Restore a backup."};
}

}  // namespace

std::string Seal::NewKey() { return "likeness-key-" + Fingerprint(RandomBytes(32)); }

Seal Seal::Make(const GalleryKey& key) {
  Seal seal;
  if (key.empty()) return seal;
  const std::vector<Secret> secrets = SecretsOf(key);
  if (secrets.empty() || secrets.back().text.size() < kShortestPassphrase) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("the passphrase or key file is too short. Use {} characters or more.",
                            kShortestPassphrase));
  }
  const std::string salt = RandomBytes(crypto_pwhash_SALTBYTES);
  seal.keys_ = Derive(secrets.back(), salt);
  seal.header_ = std::format("{} {} {}", secrets.back().kind, ToBase64(salt), seal.keys_->Check());
  return seal;
}

Seal Seal::Unlock(const std::string& header, const GalleryKey& key, const std::string& gallery) {
  const auto locked = [&](const char* why) {
    return Error(ErrorCode::kGalleryLocked, std::format("the gallery '{}' {}", gallery, why));
  };
  Seal seal;
  if (header.empty() && key.empty()) return seal;
  // Else whoever can write to it could put a plain gallery of their own in its place.
  if (header.empty())
    throw locked(
        "is not encrypted, but a key is given. Run `likeness gallery encrypt`, or leave the key "
        "out.");
  if (key.empty()) throw locked("is encrypted. Give --key-file FILE, or set LIKENESS_PASSPHRASE.");

  const auto parts = Match(R"((\w+) (\S+) (\S+))", header);
  const std::string salt = parts.empty() ? "" : FromBase64(parts[2]).value_or("");
  if (salt.size() != crypto_pwhash_SALTBYTES) throw Broken();
  seal.header_ = header;
  for (const Secret& secret : SecretsOf(key)) {
    if (secret.kind != parts[1]) continue;
    seal.keys_ = Derive(secret, salt);
    if (seal.keys_->Check() == parts[3]) return seal;
  }
  throw locked(
      "does not open with this key or passphrase. Give the one that it was last encrypted with.");
}

std::string Seal::Close(std::string_view bytes, std::string_view context) const {
  if (!keys_) return std::string(bytes);
  std::string closed = RandomBytes(kNonceBytes);
  closed.resize(kNonceBytes + bytes.size() + kTagBytes);
  crypto_aead_xchacha20poly1305_ietf_encrypt(
      Writable(closed) + kNonceBytes, nullptr, Unsigned(bytes), bytes.size(), Unsigned(context),
      context.size(), nullptr, Unsigned(closed), keys_->cipher.data());
  return closed;
}

std::string Seal::Open(std::string_view bytes, std::string_view context) const {
  if (!keys_) return std::string(bytes);
  if (bytes.size() < kNonceBytes + kTagBytes) throw Broken();
  std::string opened(bytes.size() - kNonceBytes - kTagBytes, '\0');
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(
          Writable(opened), nullptr, nullptr, Unsigned(bytes) + kNonceBytes,
          bytes.size() - kNonceBytes, Unsigned(context), context.size(), Unsigned(bytes),
          keys_->cipher.data()) != 0)
    throw Broken();
  return opened;
}

std::string Seal::CloseText(std::string_view text, std::string_view context) const {
  return keys_ ? ToBase64(Close(text, context)) : std::string(text);
}

std::string Seal::OpenText(std::string_view text, std::string_view context) const {
  return keys_ ? Open(FromBase64(text).value_or(""), context) : std::string(text);
}

std::string Seal::Hash(std::string_view text) const {
  if (!keys_) return Fingerprint(text);
  std::string hash(crypto_generichash_BYTES, '\0');
  crypto_generichash(Writable(hash), hash.size(), Unsigned(text), text.size(), keys_->hash.data(),
                     keys_->hash.size());
  return ToBase64(hash);
}

}  // namespace likeness
