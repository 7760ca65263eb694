#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "match/comparator.h"
#include "match/threshold_rule.h"
#include "models/pack.h"

namespace likeness {

// The arguments of CohortAdjusted.
struct Cohort {
  std::vector<float> centre;
  std::vector<std::vector<float>> members;
  int neighbours = 0;
};

struct PlainCosine {
  // For a network trained here, whose strangers may score close to 1: see ScoreScale.
  bool stretched = false;
};

// A MetricModel, which is in the pack's kMetricFile.
struct Learned {
  std::shared_ptr<const MetricModel> model;
  std::string fingerprint;
  float ceiling = 0;

  // Throws kInvalidModel.
  [[nodiscard]] static Learned Of(const Pack& pack, float ceiling);
};

// A pack's scoring.json: a comparator, and the calibration that belongs to it.
struct Scoring {
  std::variant<PlainCosine, Cohort, SiameseHead, Learned> comparator;
  std::optional<ThresholdRule> rule;

  // Throws kInvalidModel.
  [[nodiscard]] static Scoring Load(const Pack& pack);
  // Binds it to the pack's digest.
  void Save(const ModelInfo& pack) const;

  [[nodiscard]] std::unique_ptr<Comparator> MakeComparator() const;
  // Differs between comparators whose scores differ.
  [[nodiscard]] std::string ComparatorId() const;
};

// As a gallery stores it. Nothing where the text is damaged.
[[nodiscard]] std::string ToText(const SiteCalibration& calibration);
[[nodiscard]] std::optional<SiteCalibration> ParseCalibration(const std::string& text);

}  // namespace likeness
