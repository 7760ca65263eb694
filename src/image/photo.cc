#include "likeness/photo.h"

#include <algorithm>
#include <array>
#include <format>

#include "core/files.h"
#include "likeness/error.h"

namespace likeness {
namespace {
constexpr std::size_t kMostBytes = 100'000'000;
}  // namespace

Photo Photo::FromBytes(std::string bytes, std::string name) {
  Photo photo(std::move(name));
  photo.bytes_ = std::make_shared<const std::string>(std::move(bytes));
  return photo;
}

Photo Photo::FromPixels(std::string pixels, int width, int height, std::string name) {
  const std::int64_t area = std::int64_t{width} * height;
  const std::int64_t size = std::ssize(pixels);
  if (width < 1 || height < 1 || size % area != 0 ||
      !std::ranges::contains(std::array{1, 3, 4}, size / area)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("{} bytes are not an image of {} x {}. Give 1, 3 or 4 for each pixel.",
                            size, width, height));
  }
  Photo photo = FromBytes(std::move(pixels), std::move(name));
  photo.pixel_size_ = {width, height};
  return photo;
}

Photo Photo::WithFace(int number) const {
  if (number < 0) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("there is no face {}. Faces count from 1.", number));
  }
  Photo photo = *this;
  photo.face_ = number;
  return photo;
}

Photo Photo::WithMostMegapixels(int megapixels) const {
  Photo photo = *this;
  photo.most_megapixels_ = std::min(most_megapixels_, megapixels);
  return photo;
}

Photo Photo::Loaded() const {
  Photo photo = *this;
  photo.bytes_ = Read();
  return photo;
}

std::shared_ptr<const std::string> Photo::Read() const {
  if (!bytes_) {
    return std::make_shared<const std::string>(
        ReadFile(name_, ErrorCode::kUnreadableImage, kMostBytes, ErrorCode::kImageTooLarge));
  }
  if (pixel_size_.first == 0 && bytes_->size() > kMostBytes) {
    throw Error(ErrorCode::kImageTooLarge,
                std::format("'{}' is over the limit of {} MB. Use a smaller file.", name_,
                            kMostBytes / 1'000'000));
  }
  return bytes_;
}

}  // namespace likeness
