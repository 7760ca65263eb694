#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "likeness/models.h"

namespace likeness {

struct DetectorSpec {
  std::string kind;  // "yunet" or "hog".
  std::vector<std::string> files;
};

// Where the detector's five landmarks belong in the square that the embedder sees.
struct AlignmentSpec {
  int size = 0;
  std::array<std::array<double, 2>, 5> points{};
};

struct EmbedderSpec {
  // A network; with descriptors, their PCA. Empty in a pack for ready features.
  std::string file;
  // SHA-256 of the weights as published, which stays the same however they are converted.
  std::string weights;
  Preprocessing preprocessing;
  int dimensions = 0;
};

struct LivenessSpec {
  std::string file;
  double box_enlargement = 0;
  // Of a network trained for one site: no face scores above its belief.
  bool has_veto = false;
};

// A pack's manifest.json; docs/models.md describes it.
struct Manifest {
  std::string summary;
  DetectorSpec detector;
  AlignmentSpec alignment;
  EmbedderSpec embedder;
  // Hand-crafted ones, in place of a network.
  std::vector<std::string> descriptors;
  std::vector<LivenessSpec> liveness;
  std::vector<Licence> licences;
  std::map<std::string, std::string> fingerprints;  // By file name.

  // Throws kInvalidModel, naming the text as `origin`.
  [[nodiscard]] static Manifest Parse(const std::string& text, const std::string& origin);
  [[nodiscard]] std::string ToText() const;

  // Of the weights, the alignment and the preprocessing. Galleries record it, so what it hashes
  // must never change.
  [[nodiscard]] std::string Digest() const;
};

}  // namespace likeness
