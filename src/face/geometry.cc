#include "face/geometry.h"

#include <algorithm>
#include <functional>

namespace likeness {

bool OnTopOfEachOther(const Box& a, const Box& b) {
  const float shared = (ToRect(a) & ToRect(b)).area();
  return Overlap(a, b) > 0.35F || shared > 0.8F * std::min(ToRect(a).area(), ToRect(b).area());
}

Similarity Centred(const Box& box, int patch_side, double extent, double angle) {
  const float middle = static_cast<float>(patch_side - 1) / 2;
  return {Centre(box), {middle, middle}, extent / Extent(box), angle};
}

Face ToPhoto(const Face& in_patch, const Similarity& view) {
  Face face = in_patch;
  const Point centre = view.ToPhoto(Centre(in_patch.box));
  const auto width = static_cast<float>(in_patch.box.width / view.scale());
  const auto height = static_cast<float>(in_patch.box.height / view.scale());
  face.box = {centre.x - (width / 2), centre.y - (height / 2), width, height};
  for (Point& landmark : face.landmarks) landmark = view.ToPhoto(landmark);
  return face;
}

std::vector<Face> Distinct(std::vector<Face> faces) {
  std::ranges::stable_sort(faces, std::greater(), &Face::confidence);
  std::vector<Face> kept;
  for (const Face& face : faces) {
    const auto covers = [&](const Face& other) { return OnTopOfEachOther(face.box, other.box); };
    if (std::ranges::none_of(kept, covers)) kept.push_back(face);
  }
  return kept;
}

}  // namespace likeness
