#pragma once

#include <cstddef>
#include <optional>

#include "likeness/threshold.h"
#include "match/comparator.h"
#include "match/impostor_curve.h"
#include "match/site_calibration.h"

namespace likeness {

// The default of every pack that can keep it and still be of use.
inline constexpr double kUsualVerifyRate = 1e-4;

// What a sample of a gallery's people score against each other.
struct Site {
  std::size_t people = 0;
  Spread spread;

  // From one face of each person.
  [[nodiscard]] static Site Measure(const Comparator& comparator, const Rows& features);
};

// Turns an error rate into a score; docs/threshold.md gives the reasons.
struct ThresholdRule {
  ImpostorCurve curve;
  // The default for one verification. A search's is ten times this.
  double verify_rate = 0;
  // Added to the curve's score, since strangers who are all photographed at one site score higher.
  // A search's is the larger: its errors come from the few people who most resemble each other.
  double verify_margin = 0;
  double search_margin = 0;
  // A gallery's own measurement, which replaces the curve and the margins as far as it reaches.
  std::optional<SiteCalibration> calibration;
  // Of the comparator. The curves and margins above are on it, as is a Site.
  ScoreScale scale;

  [[nodiscard]] double search_rate() const;

  // Against `samples` templates of one person.
  [[nodiscard]] Threshold ToVerify(std::optional<double> rate, std::size_t samples = 1,
                                   const Site& site = {}) const;

  // Against a gallery of `samples` templates of `people` people.
  [[nodiscard]] Threshold ToSearch(std::optional<double> rate, std::size_t samples,
                                   std::size_t people, const Site& site) const;

  // What a further photo of a person must score against one of theirs.
  [[nodiscard]] float ToJoin() const;

  // By how much the best of two people who both pass must lead.
  [[nodiscard]] float ClearLead() const;
};

}  // namespace likeness
