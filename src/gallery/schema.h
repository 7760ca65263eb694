#pragma once

#include <cstdint>
#include <string>

#include "database/database.h"

namespace likeness {

inline constexpr int kGalleryFormat = 3;

// The pack that a gallery's embeddings come from.
struct GalleryModel {
  std::string name;
  std::string digest;
  int dimensions = 0;
};

// What holds for a whole gallery.
struct Settings {
  int format = 0;
  GalleryModel model;
  // Of the last change to its samples or calibration. Until the first, it is tied to no pack.
  std::int64_t revision = 0;
  // The revision that its sketches stand at; 0 for none.
  std::int64_t sketched = 0;
  // As Seal::header.
  std::string seal;
  bool keeps_crops = true;
};

// These throw for another program's database, or a newer format.
void CheckKind(Database& database);
[[nodiscard]] int FormatOf(Database& database);
[[nodiscard]] Settings ReadSettings(Database& database);

// Brings it to the newest format, inside a Write.
void Upgrade(Database& database);

// Makes the tables in an empty file, or on a server that does not have them yet.
void LayOut(Database& database, const GalleryModel& model, const std::string& seal);
// On a server, makes the schema that holds the tables, inside a Write.
void MakeNamespace(Database& database);

}  // namespace likeness
