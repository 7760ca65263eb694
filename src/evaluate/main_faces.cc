#include "evaluate/main_faces.h"

#include <format>

namespace likeness {

MainFaces EmbedMainFaces(const Engine& engine, std::span<const std::filesystem::path> photos,
                         const Progress& progress) {
  MainFaces result;
  ParallelMap(
      photos.size(), engine.options().threads,
      [&](std::size_t i) {
        return Attempt([&] { return engine.Embed(photos[i], FaceScope::kMain); });
      },
      [&](std::size_t i, Outcome<std::vector<EmbeddedFace>> found) {
        if (found.value.empty()) {
          const Error no_face(ErrorCode::kNoFace,
                              std::format("no face was found in '{}'.", photos[i].string()));
          result.failures.push_back({photos[i], found.error.value_or(no_face)});
          result.faces.emplace_back();
        } else {
          result.faces.emplace_back(std::move(found.value.front()));
        }
        if (progress) progress(i + 1, photos.size());
      });
  return result;
}

}  // namespace likeness
