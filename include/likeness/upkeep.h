#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "likeness/dataset.h"
#include "likeness/engine.h"

// What is done to a whole gallery; docs/backup.md explains each call. Others may use the gallery
// meanwhile, and each change is made whole or not at all.
namespace likeness {

struct GalleryFacts {
  // Its pack's name; empty until its first sample.
  std::string model;
  std::size_t people = 0;
  std::size_t samples = 0;
  std::size_t events = 0;
  bool encrypted = false;
  bool keeps_crops = true;
};

// Needs no key.
[[nodiscard]] GalleryFacts DescribeGallery(const std::filesystem::path& gallery);

// Reads every record, and throws kGalleryUnusable at the first that is damaged.
void VerifyGallery(const GalleryPlace& gallery);

// Writes a gallery file that is encrypted if the gallery is, and so needs no key. Unless it may
// `replace` one, it throws kInvalidArgument where `file` exists.
GalleryFacts BackUpGallery(const std::filesystem::path& gallery, const std::filesystem::path& file,
                           bool replace = false);

struct Restoration {
  GalleryFacts facts;
  // Those who had been removed, or whose rights had changed, since the backup.
  std::vector<Person> brought_back;
  // Where a gallery file that could not be used was moved; else empty.
  std::filesystem::path set_aside;
};

// The key of `gallery` must be that of the backup. Unless it may `replace` them, it throws
// kInvalidArgument where the gallery has people or events.
Restoration RestoreGallery(const std::filesystem::path& file, const GalleryPlace& gallery,
                           bool replace = false);

struct Transfer {
  std::size_t people = 0;
  std::size_t samples = 0;
  std::size_t events = 0;
  // Of an import: people who were there already, and are left as they are.
  std::size_t known = 0;
};

// As JSON Lines, unencrypted. With `who`, only what is held on that person.
Transfer ExportGallery(const GalleryPlace& gallery, std::ostream& out,
                       const std::optional<std::string>& who = {});
// The same to a file, as for BackUpGallery.
Transfer ExportGallery(const GalleryPlace& gallery, const std::filesystem::path& file,
                       bool replace = false, const std::optional<std::string>& who = {});

// Adds all that an export holds, and makes the gallery if there is none. Throws kInvalidData,
// naming the line.
Transfer ImportGallery(const std::filesystem::path& file, const GalleryPlace& gallery);

// Enrols each person of `encodings`, whose embeddings are those of the face_recognition package, as
// Engine::EnrollMany does. The engine needs the `dlib` pack. Throws kInvalidData for other values.
void ImportEncodings(Engine& engine, const Dataset& encodings, const EnrollOptions& options,
                     const std::function<void(const EnrollReport&)>& report);

// Encrypts a gallery under `key`, or moves an encrypted one to it. If that names a file that does
// not exist, it is made, with a new key.
void EncryptGallery(const GalleryPlace& gallery, const GalleryKey& key);
// A line for a key file.
[[nodiscard]] std::string NewGalleryKey();

// Turning it off erases the crops that are there.
void KeepCrops(const GalleryPlace& gallery, bool keep);

struct Reembedding {
  struct Loss {
    Person person;
    std::string sample;
    std::string why;
  };
  // Of this run.
  std::size_t embedded = 0;
  std::vector<Loss> dropped;
  bool had_calibration = false;
};

// Moves the gallery of `options` to the pack `options.model`, from its crops. A run that was
// stopped goes on where it was. A sample that cannot be moved throws kNoFace, unless it may `drop`
// those.
Reembedding Reembed(const EngineOptions& options, bool drop = false, const Progress& progress = {});

}  // namespace likeness
