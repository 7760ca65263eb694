#pragma once

#include <cstddef>
#include <string>

#include "match/impostor_curve.h"

namespace likeness {

// How strangers score at one site, as a gallery stores it.
struct SiteCalibration {
  // With an allowance for the uncertainty of the fit.
  ImpostorCurve curve;
  // The rarest rate of one comparison that the photos could show.
  double supported_rate = 0;
  std::size_t people = 0;
  std::size_t photos = 0;
  // UTC, in ISO 8601.
  std::string fitted_at;
  // Scoring::ComparatorId of the scores.
  std::string comparator;
};

}  // namespace likeness
