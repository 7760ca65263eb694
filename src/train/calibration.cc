#include "train/calibration.h"

#include "evaluate/calibration.h"

namespace likeness {

TrainingSummary::Calibration CalibratePack(const ModelInfo& pack, Scoring scoring,
                                           const Crowd& crowd) {
  const CrowdScores scores(*scoring.MakeComparator(), crowd, CrowdScores::kFewestPeople);
  ThresholdRule& rule = scoring.rule.emplace(scores.FitRule(kUsualVerifyRate));
  // A pack that is of too little use at the usual rate gets one ten times laxer, as dlib has.
  if (!(scores.Accepted(rule.ToVerify({}).score) >= kAcceptedAtADoor)) rule.verify_rate *= 10;
  scoring.Save(pack);
  const Threshold threshold = rule.ToVerify({});
  return {threshold, scores.Accepted(threshold.score)};
}

}  // namespace likeness
