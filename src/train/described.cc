#include "train/described.h"

#include "face/descriptors.h"
#include "face/embedder.h"
#include "models/derive.h"

namespace likeness {

FaceFile FindFacesToDescribe(const std::filesystem::path& file,
                             std::span<const std::filesystem::path> photos, const Engine& engine,
                             const Progress& progress) {
  const Landmarks pattern = PatternOf(
      WithOtherEmbedder(Pack(engine.model().folder).manifest(), kDescribedSide, {}, 0).alignment);
  const auto align = [&](const Picture& picture, const Face& face) {
    return picture.Cut({face.landmarks, pattern}, {kDescribedSide, kDescribedSide});
  };
  return {file, photos, engine, kDescribedSide, align, progress};
}

Rows DescribeFaces(const FaceFile& faces, const std::string& descriptor, int threads,
                   const Progress& progress) {
  Rows rows(faces.size(), DescriptorSize(descriptor));
  ParallelMap(
      faces.size(), threads,
      [&](std::size_t i) { return DescribeFace(descriptor, faces.Pixels(i)); },
      [&](std::size_t i, const Eigen::RowVectorXf& row) {
        rows.row(static_cast<Eigen::Index>(i)) = row;
        progress(i + 1, faces.size());
      });
  return rows;
}

}  // namespace likeness
