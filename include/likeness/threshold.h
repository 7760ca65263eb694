#pragma once

namespace likeness {

// The score that a decision needs, and the promise behind it.
struct Threshold {
  float score = 0;
  // A stranger passes this decision at most this often.
  double false_accept_rate = 0;
  // Whether the rate is rarer than the calibration's data could show.
  bool extrapolated = false;
};

}  // namespace likeness
