#pragma once

#include <memory>
#include <optional>
#include <span>

#include "likeness/engine.h"
#include "match/scoring.h"

namespace likeness {

// How a pack compares embeddings, and what it asks of a score.
class Judge {
 public:
  explicit Judge(const Pack& pack);

  [[nodiscard]] const ModelInfo& model() const { return model_; }
  [[nodiscard]] const Comparator& comparator() const { return *comparator_; }

  // Throws kNotCalibrated.
  [[nodiscard]] const ThresholdRule& rule() const;
  // The same with a gallery's calibration, as it is stored. Throws kNotCalibrated if that is not of
  // this comparator, since the pack's own rule could be too lax for the site.
  [[nodiscard]] ThresholdRule RuleFor(const std::string& calibration) const;
  [[nodiscard]] const std::string& comparator_id() const { return comparator_id_; }

  // This pack's embeddings, end to end.
  [[nodiscard]] Rows Features(std::span<const float> embeddings) const;
  // Throws kModelMismatch for a face from another pack.
  [[nodiscard]] Rows Features(const EmbeddedFace& face) const;
  // The same, with its mirror image if it has that.
  [[nodiscard]] Rows SteadiestFeatures(const EmbeddedFace& face) const;

 private:
  ModelInfo model_;
  std::unique_ptr<Comparator> comparator_;
  std::string comparator_id_;
  std::optional<ThresholdRule> rule_;
};

}  // namespace likeness
