#include "models/catalogue.h"

#include <nlohmann/json.hpp>

#include <format>

#include "core/digest.h"
#include "models/download.h"
#include "network/importers.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

// An entry of sources.json.
struct Source {
  std::string file;       // In the pack.
  std::string published;  // The publisher's file name.
  std::string address;    // Of the publisher's folder; empty if the file comes in a package.
  std::string sha256;
  std::size_t bytes = 0;
  std::string convert;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Source, file, published, address, sha256, bytes,
                                                convert)

std::string Fetch(const Source& source, const std::string& from) {
  const auto failed = [&](std::string_view why) {
    return Error(ErrorCode::kDownloadFailed,
                 std::format("cannot get '{}': {}. Nothing was installed. Try again, or put the "
                             "pack's published files in a folder and add --from FOLDER.",
                             source.published, why));
  };
  const std::string place = from.empty() ? source.address : from;
  if (place.empty()) throw failed("it comes in a package, and has no address");
  const fs::path location = fs::path(place) / source.published;
  std::string bytes;
  if (place.starts_with("http://") || place.starts_with("https://")) {
    try {
      bytes = Download(location, source.bytes);
    } catch (const Error& failure) {
      throw failed(failure.what());
    }
  } else {
    if (!fs::exists(location)) throw failed(std::format("it is not in '{}'", place));
    bytes = ReadFile(location, ErrorCode::kDownloadFailed);
  }
  if (Sha256(bytes) != source.sha256) {
    throw failed("its SHA-256 hash is not the published one, so it is corrupt or another file");
  }
  return bytes;
}

std::string Produce(const Source& source, const std::string& from) {
  if (source.convert == "dlib-hog") return SerializedHogDetector();
  std::string bytes = Fetch(source, from);
  if (source.convert == "espdl") return ImportEspdl(bytes).ToOnnx();
  if (source.convert == "dlib-resnet") return ImportDlibResnet(bytes).ToOnnx();
  return bytes;
}

}  // namespace

fs::path CatalogueFolder() { return ProgramDataFolder() / "catalogue"; }

Pack InstallFromCatalogue(const std::string& name, const fs::path& folder, const std::string& from,
                          const Progress& progress) {
  const fs::path recipe = CatalogueFolder() / name;
  if (!IsPack(recipe)) {
    throw Error(ErrorCode::kModelNotFound,
                std::format("no published pack is called '{}'. Run `likeness models list`.", name));
  }
  const Pack plan(recipe);
  const auto sources =
      nlohmann::json::parse(ReadFile(recipe / "sources.json", ErrorCode::kInvalidModel))
          .get<std::vector<Source>>();
  PackWriter writer(folder, plan.manifest());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (progress) progress(i, sources.size());
    writer.Write(sources[i].file, Produce(sources[i], from));
  }
  if (const auto scoring = plan.ReadScoring()) writer.WriteScoring(*scoring);
  return writer.Commit();
}

}  // namespace likeness
