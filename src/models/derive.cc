#include "models/derive.h"

#include "models/catalogue.h"

namespace likeness {
namespace {

// Where HOG's five landmarks lie in a face aligned as for `standard`: medians over LFW.
constexpr AlignmentSpec kHogOn112 = {
    .size = 112,
    .points = {{{79.9, 52.8}, {66.0, 53.2}, {30.9, 52.8}, {44.7, 53.1}, {55.4, 79.6}}}};

}  // namespace

Manifest WithOtherEmbedder(Manifest base, int side, const Preprocessing& preprocessing,
                           int dimensions) {
  base.alignment = base.detector.kind == "hog"
                       ? kHogOn112
                       : Pack(CatalogueFolder() / "standard").manifest().alignment;
  const double scale = static_cast<double>(side) / base.alignment.size;
  for (auto& [x, y] : base.alignment.points) std::tie(x, y) = std::pair(x * scale, y * scale);
  base.alignment.size = side;
  base.descriptors.clear();
  base.fingerprints.erase(kMetricFile);
  base.embedder = {
      .file = "embedder.onnx", .preprocessing = preprocessing, .dimensions = dimensions};
  std::erase_if(base.licences,
                [](const Licence& terms) { return terms.part.starts_with("embedder"); });
  return base;
}

Pack Derive(const Pack& base, const std::filesystem::path& folder, Manifest manifest,
            const std::map<std::string, std::string_view>& files) {
  std::vector<std::string> names = manifest.detector.files;
  if (!manifest.embedder.file.empty()) names.push_back(manifest.embedder.file);
  if (files.contains(kMetricFile) || manifest.fingerprints.contains(kMetricFile))
    names.emplace_back(kMetricFile);
  for (const LivenessSpec& view : manifest.liveness) names.push_back(view.file);
  manifest.fingerprints.clear();
  PackWriter writer(folder, std::move(manifest));
  for (const std::string& name : names) {
    writer.Write(name, files.contains(name) ? files.at(name) : std::string_view(base.Read(name)));
  }
  return writer.Commit();
}

}  // namespace likeness
