#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "likeness/gallery.h"

namespace likeness {

// Encrypts a gallery's personal data. That of a gallery with no key leaves it as it is. Cheap to
// copy.
class Seal {
 public:
  Seal() = default;

  // With a new salt, and so with new keys. Throws kInvalidArgument for a weak passphrase.
  [[nodiscard]] static Seal Make(const GalleryKey& key);
  // Throws kGalleryLocked unless `key` fits; so also if only one of `header` and `key` is empty.
  [[nodiscard]] static Seal Unlock(const std::string& header, const GalleryKey& key,
                                   const std::string& gallery);

  // A line for a new key file.
  [[nodiscard]] static std::string NewKey();

  // What the gallery stores: the salt, and a check of the key. Empty for no encryption.
  [[nodiscard]] const std::string& header() const { return header_; }
  [[nodiscard]] bool encrypts() const { return keys_ != nullptr; }

  // `context` says what the bytes are and whose. Under any other they do not open, and that throws
  // kGalleryUnusable.
  [[nodiscard]] std::string Close(std::string_view bytes, std::string_view context) const;
  [[nodiscard]] std::string Open(std::string_view bytes, std::string_view context) const;
  // The same for a column of text.
  [[nodiscard]] std::string CloseText(std::string_view text, std::string_view context) const;
  [[nodiscard]] std::string OpenText(std::string_view text, std::string_view context) const;

  // What an index holds in place of `text`.
  [[nodiscard]] std::string Hash(std::string_view text) const;

  struct Keys;

 private:
  std::string header_;
  std::shared_ptr<const Keys> keys_;
};

}  // namespace likeness
