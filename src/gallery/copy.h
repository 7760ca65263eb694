#pragma once

#include <cstdint>
#include <string>

#include "gallery/schema.h"

// Copies rows as they are stored, so it needs no key. Each call belongs inside a Read of `from`,
// which may have any format, and a Write of `to`, which has the newest.
namespace likeness {

enum class Logs : std::uint8_t { kLeft, kCopied };

// Into a gallery with no rows.
void CopyGallery(Database& from, Database& to, Logs logs);

// The pack, the calibration and the settings, but not how far the sketches are.
void CopySettings(Database& from, Database& to);

// From PostgreSQL to a file: the people, samples and revisions of `ids`, each of which ends in a
// comma. The crops are left out.
void CopyPeople(Database& from, Database& to, const std::string& ids);

}  // namespace likeness
