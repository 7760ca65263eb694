#include "engine/judge.h"

#include <format>

namespace likeness {

Judge::Judge(const Pack& pack) : model_(pack.Info()) {
  const Scoring scoring = Scoring::Load(pack);
  comparator_ = scoring.MakeComparator();
  comparator_id_ = scoring.ComparatorId();
  rule_ = scoring.rule;
  if (rule_) rule_->scale = comparator_->scale();
}

const ThresholdRule& Judge::rule() const {
  if (rule_) return *rule_;
  throw Error(ErrorCode::kNotCalibrated,
              std::format("the pack '{0}' is not calibrated, so it can embed and evaluate but not "
                          "decide. Run `likeness calibrate DIR --model {0}` on photos of {1} or "
                          "more people.",
                          model_.name, ImpostorCurve::kFewestPeople));
}

ThresholdRule Judge::RuleFor(const std::string& calibration) const {
  ThresholdRule own = rule();
  if (calibration.empty()) return own;
  own.calibration = ParseCalibration(calibration);
  if (own.calibration && own.calibration->comparator == comparator_id_) return own;
  throw Error(
      ErrorCode::kNotCalibrated,
      std::format("the gallery's calibration is not of the scores that the pack '{}' gives "
                  "now. Run `likeness calibrate DIR` again, or `likeness calibrate --reset`.",
                  model_.name));
}

Rows Judge::Features(std::span<const float> embeddings) const {
  return ToRows(embeddings, model_.dimensions);
}

Rows Judge::Features(const EmbeddedFace& face) const {
  if (face.digest != model_.digest || std::ssize(face.embedding) != model_.dimensions) {
    throw Error(ErrorCode::kModelMismatch,
                std::format("an embedding did not come from the pack '{}', so its scores would be "
                            "meaningless. Embed the photo again with this engine.",
                            model_.name));
  }
  return Features(face.embedding);
}

Rows Judge::SteadiestFeatures(const EmbeddedFace& face) const {
  const Rows plain = Features(face);
  return face.with_mirror.size() == face.embedding.size() ? Features(face.with_mirror) : plain;
}

}  // namespace likeness
