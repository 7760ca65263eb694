#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "likeness/parallel.h"

namespace likeness {

// The terms of one set of weights. A licence on weights does not clear their training data.
struct Licence {
  std::string part;
  std::string licence;
  std::string trained_on;
};

struct ModelInfo {
  std::string name;
  std::string summary;
  // Names the embedding space. Embeddings compare only under one digest.
  std::string digest;
  int dimensions = 0;
  // Empty where the pack is not installed.
  std::filesystem::path folder;
  // Whether the pack can decide, and not only embed.
  bool calibrated = false;
  std::vector<Licence> licences;
  // Why an installed pack cannot be used; empty if it can.
  std::string problem;
};

// How an embedder takes pixels of 0 to 255: (pixel / scale - mean) / deviation.
struct Preprocessing {
  bool bgr = false;
  double scale = 1;
  // Both in the order of the model's channels.
  std::array<double, 3> mean = {127.5, 127.5, 127.5};
  std::array<double, 3> deviation = {127.5, 127.5, 127.5};

  // Throws kInvalidArgument, naming the first bad field.
  void Check() const;
};

// The model packs on this machine.
class ModelLibrary {
 public:
  // Packs are installed in `folder`, or else in $LIKENESS_MODELS. With neither they go to the
  // user's data folder, and those that came with the program are found too. `dlib` is always found.
  explicit ModelLibrary(std::filesystem::path folder = {});

  // The installed packs, those that Get can install, and those whose training is unfinished.
  [[nodiscard]] std::vector<ModelInfo> List() const;

  // The names of the trainings that are unfinished.
  [[nodiscard]] std::vector<std::string> Unfinished() const;

  // Whether Get can install it, as against a pack from Add.
  [[nodiscard]] static bool IsPublished(const std::string& name);

  // The pack's folder, or an empty path where it is not installed.
  [[nodiscard]] std::filesystem::path Locate(const std::string& name) const;

  // Installs a published pack, whole or not at all, checking each file's hash. Files come from
  // `from`, a folder or an http(s) address. Without it they come from their publishers, unless the
  // pack is installed and intact. Nothing else in Likeness uses the network.
  ModelInfo Get(const std::string& name, const std::string& from = {},
                const Progress& progress = {});

  // Makes a pack of an ONNX embedder of 112 x 112 aligned faces. It finds faces as `standard` does
  // where that is installed, else as `dlib` does.
  // NOLINTNEXTLINE(modernize-use-nodiscard): it is called for what it does.
  ModelInfo Add(const std::string& name, const std::filesystem::path& onnx,
                const Preprocessing& preprocessing) const;

  // Deletes a pack, or what an unfinished training of it has kept.
  void Remove(const std::string& name) const;

  // The folder that a new pack would have. Throws kModelExists if the name is taken.
  [[nodiscard]] std::filesystem::path PlaceFor(const std::string& name) const;
  // Where a training keeps its faces and its checkpoint until the pack is made.
  [[nodiscard]] std::filesystem::path WorkshopFor(const std::string& name) const;

 private:
  // The first is where packs are installed.
  std::vector<std::filesystem::path> folders_;
};

}  // namespace likeness
