#pragma once

#include <optional>
#include <span>
#include <vector>

#include "evaluate/main_faces.h"
#include "evaluate/people.h"
#include "likeness/evaluate.h"
#include "match/threshold_rule.h"

namespace likeness {

// All that an evaluation's measures look at.
struct Subject {
  const Dataset& dataset;
  const EvaluateOptions& options;
  People people;
  MainFaces faces;
  const Comparator& comparator;
  // None where Likeness would not decide by these scores.
  std::optional<ThresholdRule> rule;
  std::optional<double> false_accept_rate;

  [[nodiscard]] bool found(std::size_t item) const { return faces.entries[item].found; }
  // As `verify` and enrolment take the faces. A metric takes them with no mirror image.
  [[nodiscard]] const Rows& steadiest() const {
    return options.metric ? faces.plain : faces.with_mirror;
  }
};

}  // namespace likeness
