#include "evaluate/main_faces.h"

#include <atomic>
#include <cmath>
#include <format>

#include "evaluate/cache.h"

namespace likeness {

Error NoFaceIn(const std::filesystem::path& photo) {
  return {ErrorCode::kNoFace, std::format("no face was found in '{}'.", photo.string())};
}

MainFaces ReadyFaces(const Dataset& dataset) {
  MainFaces faces = {.plain = ToRows(dataset.embeddings,
                                     std::ssize(dataset.embeddings) / std::ssize(dataset.items))};
  for (Eigen::Index i = 0; i < faces.plain.rows(); ++i) {
    const bool found = !faces.plain.row(i).isZero(0);
    faces.entries.push_back({found});
    if (!found) {
      faces.plain.row(i).setOnes();
      faces.failures.push_back(
          {dataset.items[i].photo,
           {ErrorCode::kNoFace,
            std::format("embedding {} is empty, and counts as a missed face.", i + 1)}});
    } else if (!std::isnormal(4 * faces.plain.row(i).squaredNorm())) {
      throw Error(
          ErrorCode::kInvalidData,
          std::format("embedding {} has values too large or small to compare. Scale them.", i + 1));
    }
  }
  faces.with_mirror = faces.plain;
  return faces;
}

MainFaces EmbedMainFaces(const Engine& engine, std::span<const std::filesystem::path> photos,
                         const std::filesystem::path& cache, const Progress& progress) {
  FaceCache known(cache, engine.model());
  std::atomic<std::size_t> cached = 0;
  const auto embed = [&](const Photo& photo) {
    const std::string key = known.KeyOf(photo);
    if (std::optional<FaceCache::Faces> faces = known.Find(key)) {
      ++cached;
      return std::move(*faces);
    }
    FaceCache::Faces faces = engine.Embed(photo, FaceScope::kMain, {.mirror = true});
    known.Keep(key, faces);
    return faces;
  };

  const int dimensions = engine.model().dimensions;
  const Rows blank = Rows::Ones(std::ssize(photos), dimensions);
  MainFaces result = {std::vector<MainFaces::Entry>(photos.size()), blank, blank};
  ParallelMap(
      photos.size(), engine.options().threads,
      [&](std::size_t i) { return Attempt([&] { return embed(Photo(photos[i]).Loaded()); }); },
      [&](std::size_t i, const Outcome<FaceCache::Faces>& found) {
        const FaceCache::Faces faces = found.value_or(FaceCache::Faces());
        if (faces.empty())
          result.failures.push_back({photos[i], found.error_or(NoFaceIn(photos[i]))});
        for (const EmbeddedFace& face : faces) {
          result.entries[i] = {true, face.face, face.flaw};
          result.plain.row(static_cast<Eigen::Index>(i)) = ToRows(face.embedding, dimensions);
          result.with_mirror.row(static_cast<Eigen::Index>(i)) =
              ToRows(face.with_mirror, dimensions);
        }
        if (progress) progress(i + 1, photos.size());
      });
  result.cached = cached;
  result.cache_problem = known.problem();
  return result;
}

}  // namespace likeness
