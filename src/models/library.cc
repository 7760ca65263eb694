#include <glib.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

#include "core/digest.h"
#include "likeness/models.h"
#include "models/catalogue.h"
#include "models/derive.h"
#include "network/network.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

// Of the faces that an added embedder takes.
constexpr int kAddedSide = 112;
constexpr const char* kWorkshops = ".training";

fs::path BuiltinFolder() { return ProgramDataFolder() / "builtin"; }

bool IsPackName(const std::string& name) {
  return !name.empty() && name.size() <= 64 && g_ascii_isalnum(name[0]) &&
         std::ranges::all_of(name, [](char letter) {
           return g_ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
         });
}

void CheckPackName(const std::string& name) {
  if (IsPackName(name)) return;
  throw Error(ErrorCode::kInvalidName,
              std::format("'{}' is not a pack's name. Use up to 64 letters, digits, '-', '_' and "
                          "'.', beginning with a letter or digit.",
                          name));
}

bool IsIntact(const fs::path& folder) {
  const auto read_all = [&] {
    const Pack pack(folder);
    for (const auto& [file, fingerprint] : pack.manifest().fingerprints)
      std::ignore = pack.Read(file);
    return true;
  };
  return Attempt(read_all).has_value();
}

// Runs the embedder once, to learn that it works and how many values it gives.
int CountDimensions(const std::string& onnx, const std::string& name) {
  const Network network(onnx, name);
  const int side = kAddedSide;
  std::vector<float> grey(std::size_t{3} * side * side, 0.5F);
  const std::vector<float> embedding = network.Run(grey, network.ImageShape(side)).front();
  if (embedding.size() < 16 || embedding.size() > 8192) {
    throw Error(ErrorCode::kInvalidModel,
                std::format("'{}' gives {} values, so it is not a face embedder. Use one that "
                            "gives 16 to 8,192.",
                            name, embedding.size()));
  }
  return static_cast<int>(embedding.size());
}

}  // namespace

ModelLibrary::ModelLibrary(fs::path folder) {
  if (const char* named = g_getenv("LIKENESS_MODELS"); folder.empty() && named != nullptr) {
    folder = named;
  }
  if (folder.empty()) {
    folders_ = {UserDataFolder() / "models", ProgramDataFolder() / "models", BuiltinFolder()};
  } else {
    folders_ = {fs::absolute(folder), BuiltinFolder()};
  }
}

fs::path ModelLibrary::Locate(const std::string& name) const {
  CheckPackName(name);
  for (const fs::path& folder : folders_) {
    if (IsPack(folder / name)) return folder / name;
  }
  return {};
}

std::vector<ModelInfo> ModelLibrary::List() const {
  std::set<std::string> names;
  std::vector<fs::path> places = folders_;
  places.push_back(CatalogueFolder());
  for (const fs::path& place : places) {
    if (!fs::exists(place)) continue;
    for (const fs::path& folder : fs::directory_iterator(place)) {
      if (IsPackName(folder.filename()) && IsPack(folder)) names.insert(folder.filename());
    }
  }
  std::vector<ModelInfo> packs;
  for (const std::string& name : names) {
    const fs::path folder = Locate(name);
    const Outcome<ModelInfo> read =
        Attempt([&] { return Pack(folder.empty() ? CatalogueFolder() / name : folder).Info(); });
    ModelInfo info = read.value_or(ModelInfo());
    info.name = name;
    info.folder = folder;
    if (!read) info.problem = read.error().what();
    packs.push_back(std::move(info));
  }
  for (const std::string& name : Unfinished()) {
    if (names.contains(name)) continue;
    packs.push_back({.name = name,
                     .summary = "in training",
                     .problem = std::format("its training is unfinished. Repeat the command with "
                                            "--resume, or run `likeness models remove {}`.",
                                            name)});
  }
  return packs;
}

std::vector<std::string> ModelLibrary::Unfinished() const {
  std::vector<std::string> names;
  std::error_code none;
  for (const fs::path& workshop : fs::directory_iterator(folders_.front() / kWorkshops, none))
    names.push_back(workshop.filename());
  return names;
}

bool ModelLibrary::IsPublished(const std::string& name) { return IsPack(CatalogueFolder() / name); }

ModelInfo ModelLibrary::Get(const std::string& name, const std::string& from,
                            const Progress& progress) {
  if (const fs::path folder = Locate(name); from.empty() && !folder.empty() && IsIntact(folder)) {
    return Pack(folder).Info();
  }
  return InstallFromCatalogue(name, folders_.front() / name, from, progress).Info();
}

fs::path ModelLibrary::PlaceFor(const std::string& name) const {
  if (Locate(name).empty() && !IsPublished(name)) return folders_.front() / name;
  throw Error(ErrorCode::kModelExists,
              std::format("a pack is already called '{}'. Choose another name.", name));
}

fs::path ModelLibrary::WorkshopFor(const std::string& name) const {
  CheckPackName(name);
  return folders_.front() / kWorkshops / name;
}

ModelInfo ModelLibrary::Add(const std::string& name, const fs::path& onnx,
                            const Preprocessing& preprocessing) const {
  const fs::path place = PlaceFor(name);
  preprocessing.Check();
  const std::string weights = ReadFile(onnx, ErrorCode::kInvalidModel);
  const Pack base = Pack::Open(*this, Locate("standard").empty() ? "dlib" : "standard");

  Manifest manifest =
      WithOtherEmbedder(base.manifest(), kAddedSide, preprocessing, CountDimensions(weights, onnx));
  manifest.summary =
      std::format("{}, with the detector of {}", onnx.filename().string(), base.Info().name);
  manifest.embedder.weights = Sha256(weights);
  return Derive(base, place, manifest, {{manifest.embedder.file, weights}}).Info();
}

void ModelLibrary::Remove(const std::string& name) const {
  const fs::path folder = Locate(name);
  if (fs::remove_all(WorkshopFor(name)) > 0 && folder.empty()) return;
  if (folder.empty()) {
    throw Error(ErrorCode::kModelNotFound,
                std::format("no pack called '{}' is installed. Run `likeness models list`.", name));
  }
  if (folder.parent_path() == BuiltinFolder()) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' is part of the program, and cannot be removed.", name));
  }
  const ScratchFolder bin(folder.parent_path());  // So that half a pack is never left in place.
  fs::rename(folder, bin.path() / name);
}

}  // namespace likeness
