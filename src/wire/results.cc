#include "wire/results.h"

#include <cmath>

namespace likeness {

std::string Dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double Rounded(double value, int decimals) {
  const double factor = std::pow(10.0, decimals);
  return std::round(value * factor) / factor;
}

Json TextOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const Face& face) {
  const auto [x, y, width, height] = face.box;
  const long left = std::lround(x);
  const long top = std::lround(y);
  // Rounding never takes the box past the photo's edge.
  const long wide = std::min(std::lround(width), std::lround(x + width) - left);
  const long high = std::min(std::lround(height), std::lround(y + height) - top);
  Json object = {{"box", {left, top, wide, high}}};
  if (face.contested) object["contested"] = true;
  return object;
}

Json DetectedJson(const Face& face) {
  Json object = ToJson(face);
  for (const auto [x, y] : face.landmarks)
    object["landmarks"].push_back({Rounded(x, 1), Rounded(y, 1)});
  object["confidence"] = Rounded(face.confidence, 3);
  return object;
}

Json ToJson(const EmbeddedFace& face) {
  Json object = ToJson(face.face);
  Json& values = object["embedding"];
  for (const float value : face.embedding) values.push_back(Rounded(value, 7));
  return object;
}

Json ToJson(const Identification& result) {
  Json object = ToJson(result.face);
  object["person"] = result.person ? Json(result.person->name) : Json();
  object["score"] = result.score ? Json(RoundedScore(*result.score)) : Json();
  object.update(ToJson(result.threshold));
  object["reason"] = ToString(result.reason);
  object["id"] = result.person ? Json(result.person->id) : Json();
  if (!result.score && result.reason != Reason::kUnknown) object["threshold"] = nullptr;
  object.update(ToJson(result.liveness));
  return object;
}

Json ToJson(const Verification& result, const ModelInfo& model) {
  Json object = {{"match", result.match}, {"score", RoundedScore(result.score)}};
  if (result.distance) object["distance"] = RoundedScore(*result.distance);
  object.update(ToJson(result.threshold));
  object["reason"] = ToString(result.reason);
  object["model"] = model.name;
  object.update(ToJson(result.liveness));
  return object;
}

Json ToJson(const Threshold& threshold) {
  const double rate = threshold.false_accept_rate;
  return {{"threshold", RoundedScore(threshold.score)},
          {"false_accept_rate", rate > 0 ? Json(rate) : Json()},
          {"extrapolated", threshold.extrapolated}};
}

Json ToJson(const std::optional<Liveness>& liveness) {
  if (!liveness) return Json::object();
  const std::optional<float>& score = liveness->score;
  return {{"live", liveness->live}, {"liveness", score ? Json(Rounded(*score, 4)) : Json()}};
}

Json ToJson(const Person& person) {
  Json object = {{"id", person.id}, {"person", person.name}, {"samples", person.samples}};
  const Access& access = person.access;
  if (!access.staff_id.empty()) object["staff_id"] = access.staff_id;
  if (!access.badge.empty()) object["badge"] = access.badge;
  if (access.suspension != Suspension::kNone) object["suspended"] = true;
  if (!access.valid_until.empty()) object["valid_until"] = access.valid_until;
  if (!access.doors.empty()) object["doors"] = access.doors;
  if (access.mode != Mode::kFace) object["mode"] = ToString(access.mode);
  return object;
}

Json ToJson(const SampleInfo& sample) {
  return {{"id", sample.id}, {"enrolled_at", sample.enrolled_at}, {"forced", sample.forced}};
}

Json ToJson(const Enrollment& enrollment) {
  Json object = ToJson(enrollment.person);
  object["added"] = enrollment.added;
  return object;
}

Json ToJson(const Key& key) {
  return {{"name", key.name}, {"role", ToString(key.role)}, {"door", TextOrNull(key.door)}};
}

Json ToJson(const Error& error) {
  return {{"code", ToString(error.code())}, {"message", error.what()}};
}

}  // namespace likeness
