#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace likeness {

enum class Role : std::uint8_t { kRecognise, kAdmin };

// "recognise" or "admin".
[[nodiscard]] std::string_view ToString(Role role);
// Throws kInvalidArgument.
[[nodiscard]] Role ParseRole(std::string_view text);

enum class KeyKind : std::uint8_t {
  kPlain,
  // The secret of a sign-in link. For one day it can be claimed, once, and does nothing else.
  kLink,
  // What a browser got for its link.
  kBrowser,
};

struct Key {
  std::string name;
  Role role = Role::kRecognise;
  // The door at which it vouches for frames and badges; empty for none.
  std::string door;
  KeyKind kind = KeyKind::kPlain;
  // UTC, in ISO 8601, and as Author::Current.
  std::string made_at;
  std::string made_by;
};

// The keys to a gallery's server. Only their hashes are kept, in a file beside the gallery or a
// table of its database, which no backup of the gallery holds. So a restore brings no revoked key
// back. Each call sees them as they are then.
class Keys {
 public:
  explicit Keys(const std::filesystem::path& gallery);

  // On PostgreSQL, the gallery's address.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  // Returns the secret, which cannot be had again. A link that was never claimed gives up its name.
  // Throws kNameTaken or kInvalidName.
  [[nodiscard]] std::string Add(const Key& key) const;
  // Throws kNotFound.
  void Revoke(const std::string& name) const;

  [[nodiscard]] std::vector<Key> List() const;
  [[nodiscard]] std::optional<Key> Find(const std::string& secret) const;

  // Swaps a link's secret for a key. Nothing if it is no link, or no longer.
  [[nodiscard]] std::optional<std::string> Claim(const std::string& link) const;

 private:
  std::filesystem::path file_;
};

}  // namespace likeness
