#include "models/manifest.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <format>

#include "core/digest.h"
#include "likeness/error.h"

namespace likeness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Licence, part, licence, trained_on)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preprocessing, bgr, scale, mean, deviation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DetectorSpec, kind, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlignmentSpec, size, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EmbedderSpec, file, weights, preprocessing, dimensions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LivenessSpec, file, box_enlargement, has_veto)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, summary, detector, alignment, embedder, liveness,
                                   licences, fingerprints)

namespace {
constexpr int kFormat = 1;
}  // namespace

void Preprocessing::Check() const {
  const auto refuse = [](const char* message) {
    throw Error(ErrorCode::kInvalidArgument, message);
  };
  const auto positive = [](double value) { return std::isfinite(value) && value > 0; };
  if (!positive(scale)) refuse("the scale must be above 0. Give 1 or 255.");
  if (!std::ranges::all_of(deviation, positive)) refuse("each deviation must be above 0.");
  if (!std::ranges::all_of(mean, [](double value) { return std::isfinite(value); })) {
    refuse("each mean must be a number.");
  }
  // Values for the other range of pixels give a model that runs, and answers wrongly.
  if (scale == 1 && std::ranges::max(deviation) < 1) {
    refuse("a deviation under 1 suits pixels of 0 to 1. Add --scale 255.");
  }
  if (std::ranges::max(mean) > 255 / scale) {
    refuse("the mean is above the brightest pixel after scaling. Lower it, or use --scale 1.");
  }
}

Manifest Manifest::Parse(const std::string& text, const std::string& origin) {
  const auto unusable = [&](std::string_view why) {
    return Error(ErrorCode::kInvalidModel,
                 std::format("cannot use '{}': {}. Install the pack again.", origin, why));
  };
  try {
    const auto json = nlohmann::json::parse(text);
    if (const int format = json.at("format"); format != kFormat) {
      throw Error(ErrorCode::kInvalidModel,
                  std::format("'{}' has format {}, and this program reads format {}. Upgrade "
                              "Likeness.",
                              origin, format, kFormat));
    }
    auto manifest = json.get<Manifest>();
    manifest.descriptors = json.value("descriptors", manifest.descriptors);
    // The catalogue's manifests have no digest until they are installed.
    if (json.value("digest", manifest.Digest()) != manifest.Digest()) {
      throw unusable("its weights, alignment or preprocessing were changed after it was installed");
    }
    return manifest;
  } catch (const nlohmann::json::exception& failure) {
    throw unusable(failure.what());
  }
}

std::string Manifest::ToText() const {
  nlohmann::json json = *this;
  if (!descriptors.empty()) json["descriptors"] = descriptors;
  json["format"] = kFormat;
  json["digest"] = Digest();
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string Manifest::Digest() const {
  const Preprocessing& pixels = embedder.preprocessing;
  std::string text =
      std::format("{} {} {} {:.6f}", embedder.weights, alignment.size, pixels.bgr, pixels.scale);
  for (const auto& [x, y] : alignment.points) text += std::format(" {:.4f} {:.4f}", x, y);
  for (std::size_t i = 0; i < pixels.mean.size(); ++i) {
    text += std::format(" {:.6f} {:.6f}", pixels.mean.at(i), pixels.deviation.at(i));
  }
  return Sha256(text);
}

}  // namespace likeness
