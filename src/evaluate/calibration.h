#pragma once

#include <vector>

#include "evaluate/crowd.h"
#include "likeness/calibrate.h"
#include "match/threshold_rule.h"

namespace likeness {

// What a crowd's faces score against each other, as probes against enrolled faces.
class CrowdScores {
 public:
  static constexpr std::size_t kFewestPeople = 5;

  // Throws kInvalidData for fewer than `fewest` people, or for scores that show the labels or the
  // pack to be wrong.
  CrowdScores(const Comparator& comparator, const Crowd& crowd, std::size_t fewest);

  [[nodiscard]] const std::vector<float>& genuine() const { return genuine_; }
  // The share of those that reach `threshold`.
  [[nodiscard]] double Accepted(float threshold) const;
  [[nodiscard]] const std::vector<CalibrationReport::SetAside>& set_aside() const {
    return set_aside_;
  }
  [[nodiscard]] double SupportedRate() const;

  // From these scores alone.
  [[nodiscard]] ImpostorCurve FitCurve() const;
  // The same with margins, for a user's pack.
  [[nodiscard]] ThresholdRule FitRule(double verify_rate) const;
  // Beyond these scores it has the shape of `pack`. Its date and comparator are left empty.
  [[nodiscard]] SiteCalibration FitSite(const ImpostorCurve& pack) const;

 private:
  struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;

    void Add(double score) { *this = {count + 1, sum + score, squares + (score * score)}; }
  };
  // Of the score that lies `deviations` above the mean, by leaving out one person at a time.
  [[nodiscard]] double StandardError(double deviations) const;

  ScoreScale scale_;
  std::size_t photos_;
  std::vector<float> genuine_;
  std::vector<float> impostors_;
  std::vector<CalibrationReport::SetAside> set_aside_;
  Moments all_;
  std::vector<Moments> by_person_;
};

}  // namespace likeness
