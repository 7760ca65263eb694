#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace likeness {

// Names a photo, in a file or in memory. Cheap to copy; it is read and checked when it is used.
class Photo {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a path is the usual way to name a photo.
  Photo(const std::filesystem::path& file) : name_(file.string()) {}
  Photo(std::string file) : name_(std::move(file)) {}
  Photo(const char* file) : name_(file) {}
  // NOLINTEND(google-explicit-constructor)

  // The contents of an image file. `name` stands for it in messages.
  [[nodiscard]] static Photo FromBytes(std::string bytes, std::string name = "photo");

  // Upright 8-bit grey, RGB or RGBA, row by row. Throws kInvalidArgument unless there are so many.
  [[nodiscard]] static Photo FromPixels(std::string pixels, int width, int height,
                                        std::string name = "photo");

  // The same photo, of which verification and enrolment take this face and not the main one. Faces
  // count from 1, in the order of Engine::Detect; 0 is the main face.
  [[nodiscard]] Photo WithFace(int number) const;

  // The same photo, which is refused from its header if it has more pixels. The most is 250.
  [[nodiscard]] Photo WithMostMegapixels(int megapixels) const;

  // The same photo, held in memory: for a pipe, or a file that is used more than once.
  [[nodiscard]] Photo Loaded() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int face() const { return face_; }
  [[nodiscard]] int most_megapixels() const { return most_megapixels_; }
  // Width and height; zeros unless it is from pixels.
  [[nodiscard]] std::pair<int, int> pixel_size() const { return pixel_size_; }

  // The encoded image, or the pixels. Throws kUnreadableImage, or kImageTooLarge past 100 MB.
  [[nodiscard]] std::shared_ptr<const std::string> Read() const;

 private:
  std::string name_;
  std::shared_ptr<const std::string> bytes_;
  int face_ = 0;
  std::pair<int, int> pixel_size_;
  int most_megapixels_ = 250;
};

// The photos in a folder and below it, sorted; or `path` itself where it is not a folder. Hidden
// files are passed over, as are files that are images by neither name nor content.
[[nodiscard]] std::vector<std::filesystem::path> ListPhotos(const std::filesystem::path& path);

struct PersonPhotos {
  // As the folder or file spells it.
  std::string name;
  std::vector<std::filesystem::path> photos;
};

// Reads a folder laid out as Name/*.jpg, Name.jpg or both. Throws kInvalidArgument if it holds no
// photo.
[[nodiscard]] std::vector<PersonPhotos> ListPeoplePhotos(const std::filesystem::path& folder);

}  // namespace likeness
