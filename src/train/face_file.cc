#include "train/face_file.h"

#include <format>
#include <fstream>

#include "engine/parts.h"
#include "evaluate/main_faces.h"

namespace likeness {

namespace fs = std::filesystem;

FaceFile::FaceFile(const fs::path& file, std::span<const fs::path> photos, const Engine& engine,
                   int side, const Cut& cut, const Progress& progress)
    : side_(side) {
  const auto cut_main_face = [&](const fs::path& photo) {
    Picture picture(photo);
    const std::optional<Face> face = engine.parts().analyzer.finder().FindMain(picture);
    if (!face) throw NoFaceIn(photo);
    return cut(picture, *face);
  };
  const auto unwritable = [&] {
    return Error(
        ErrorCode::kIo,
        std::format("cannot keep the faces in '{}', which takes {} MB. Check the free space.",
                    file.string(), 1 + (photos.size() * RecordSize() / 1'000'000)));
  };
  const bool made = fs::exists(file) && fs::file_size(file) == photos.size() * RecordSize();
  if (!made) {
    std::ofstream stream(file, std::ios::binary);
    const cv::Mat blank = cv::Mat::zeros(side, side, CV_8UC3);
    ParallelMap(
        photos.size(), engine.options().threads,
        [&](std::size_t i) { return Attempt([&] { return cut_main_face(photos[i]); }); },
        [&](std::size_t i, const Outcome<cv::Mat>& face) {
          if (!face) failures_.push_back({photos[i], face.error()});
          stream.put(face ? 1 : 0)
              .write(face.value_or(blank).ptr<char>(),
                     static_cast<std::streamsize>(RecordSize() - 1));
          if (!stream.flush()) throw unwritable();
          progress(i + 1, photos.size());
        });
  }
  GMappedFile* mapped = g_mapped_file_new(file.c_str(), FALSE, nullptr);
  if (mapped == nullptr) throw unwritable();
  mapped_.reset(mapped, g_mapped_file_unref);
  for (std::size_t i = 0; made && i < photos.size(); ++i) {
    if (Has(i)) continue;
    const Outcome<cv::Mat> again = Attempt([&] { return cut_main_face(photos[i]); });
    failures_.push_back({photos[i], again.error_or(NoFaceIn(photos[i]))});
  }
}

char* FaceFile::Record(std::size_t photo) const {
  return g_mapped_file_get_contents(mapped_.get()) + (photo * RecordSize());
}

cv::Mat FaceFile::Pixels(std::size_t photo) const {
  return {side_, side_, CV_8UC3, Record(photo) + 1};
}

}  // namespace likeness
