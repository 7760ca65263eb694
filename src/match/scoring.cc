#include "match/scoring.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

#include "core/digest.h"

namespace likeness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cohort, centre, members, neighbours)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spread, mean, deviation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImpostorCurve, scores, tail_per_decade, spread)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ThresholdRule, curve, verify_rate, verify_margin, search_margin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteCalibration, curve, supported_rate, people, photos,
                                   fitted_at, comparator)

namespace {

bool IsSound(const Cohort& cohort, std::size_t dimensions) {
  const auto fits = [&](const std::vector<float>& vector) { return vector.size() == dimensions; };
  return fits(cohort.centre) && std::ranges::all_of(cohort.members, fits) &&
         cohort.neighbours > 0 && cohort.neighbours <= std::ssize(cohort.members);
}

bool IsSound(const ImpostorCurve& curve) {
  return !curve.scores.empty() && std::ranges::is_sorted(curve.scores) &&
         curve.tail_per_decade > 0 && curve.spread.deviation > 0;
}

bool IsSound(const ThresholdRule& rule) {
  return IsSound(rule.curve) && rule.verify_rate > 0 && rule.verify_rate <= 0.01 &&
         rule.verify_margin >= 0 && rule.search_margin >= 0;
}

// Five decimals lose nothing that matters, and keep a cohort's file small.
void Round(nlohmann::json& json) {
  if (json.is_structured()) std::ranges::for_each(json, Round);
  if (json.is_number_float()) json = std::round(json.get<double>() * 1e5) / 1e5;
}

}  // namespace

Scoring Scoring::Load(const Pack& pack) {
  const std::optional<std::string> text = pack.ReadScoring();
  if (!text) return {};
  const ModelInfo info = pack.Info();
  const auto unusable = [&](std::string_view why) {
    return Error(ErrorCode::kInvalidModel,
                 std::format("cannot use '{}': {}. Install the pack again.",
                             (info.folder / kScoringFile).string(), why));
  };
  try {
    const auto json = nlohmann::json::parse(*text);
    if (json.at("digest") != info.digest) throw unusable("it was fitted for another pack");
    const auto rule = json.at("calibration").get<ThresholdRule>();
    std::optional<Cohort> cohort;
    if (const nlohmann::json& comparator = json.at("comparator");
        comparator.at("kind") == "cohort") {
      cohort = comparator.get<Cohort>();
    } else if (comparator.at("kind") != "cosine") {
      throw unusable("its comparator is not known");
    }
    if (!IsSound(rule) || (cohort && !IsSound(*cohort, info.dimensions))) {
      throw unusable("its values are out of range");
    }
    return {cohort, rule};
  } catch (const nlohmann::json::exception& failure) {
    throw unusable(failure.what());
  }
}

void Scoring::Save(const ModelInfo& pack) const {
  nlohmann::json json = {{"digest", pack.digest}};
  if (rule) json["calibration"] = *rule;
  if (cohort) json["comparator"] = *cohort;
  json["comparator"]["kind"] = cohort ? "cohort" : "cosine";
  Round(json);
  WriteFile(pack.folder / kScoringFile, json.dump() + "\n");
}

std::unique_ptr<Comparator> Scoring::MakeComparator() const {
  if (!cohort) return std::make_unique<Cosine>();
  const Eigen::Index dimensions = std::ssize(cohort->centre);
  Rows members(cohort->members.size(), dimensions);
  for (Eigen::Index i = 0; i < members.rows(); ++i) {
    members.row(i) = ToRows(cohort->members[i], dimensions);
  }
  return std::make_unique<CohortAdjusted>(ToRows(cohort->centre, dimensions), std::move(members),
                                          cohort->neighbours);
}

std::string Scoring::ComparatorId() const {
  if (!cohort) return "cosine";
  const auto bytes = [](const std::vector<float>& values) {
    return std::string_view(reinterpret_cast<const char*>(values.data()),
                            values.size() * sizeof(float));
  };
  std::string all = std::format("{} {}", cohort->neighbours, bytes(cohort->centre));
  for (const std::vector<float>& member : cohort->members) all += bytes(member);
  return Fingerprint(all);
}

std::string ToText(const SiteCalibration& calibration) {
  return nlohmann::json(calibration).dump();
}

std::optional<SiteCalibration> ParseCalibration(const std::string& text) {
  const auto calibration =
      Attempt([&] { return nlohmann::json::parse(text).get<SiteCalibration>(); });
  if (!calibration || !IsSound(calibration->curve) || !(calibration->supported_rate > 0))
    return std::nullopt;
  return *calibration;
}

}  // namespace likeness
