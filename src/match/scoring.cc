#include "match/scoring.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <functional>
#include <ranges>
#include <utility>

#include "core/digest.h"
#include "match/learned.h"

namespace likeness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cohort, centre, members, neighbours)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PlainCosine, stretched)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiameseHead, weights, bias, unit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(Learned, ceiling)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spread, mean, deviation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImpostorCurve, scores, tail_per_decade, spread)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ThresholdRule, curve, verify_rate, verify_margin, search_margin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteCalibration, curve, supported_rate, people, photos,
                                   fitted_at, comparator)

namespace {

// In the order of Scoring::comparator's alternatives.
constexpr std::array kKinds = {"cosine", "cohort", "siamese", "learned"};

bool IsSound(const PlainCosine& /*cosine*/, std::size_t /*dimensions*/) { return true; }

bool IsSound(const SiameseHead& head, std::size_t dimensions) {
  return head.weights.size() == dimensions && std::ranges::min(head.weights) >= 0;
}

bool IsSound(const Learned& learned, std::size_t dimensions) {
  const auto columns = learned.model->parts | std::views::transform(&MetricModel::Part::columns);
  return std::cmp_equal(std::ranges::fold_left(columns, 0, std::plus()), dimensions);
}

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

std::unique_ptr<Comparator> Make(const PlainCosine& cosine) {
  return std::make_unique<Cosine>(cosine.stretched ? ScoreScale{1} : ScoreScale());
}

std::unique_ptr<Comparator> Make(const SiameseHead& head) {
  return std::make_unique<WeightedL1>(head);
}

std::unique_ptr<Comparator> Make(const Learned& learned) {
  return std::make_unique<Quadratic>(*learned.model, ScoreScale{learned.ceiling});
}

std::unique_ptr<Comparator> Make(const Cohort& cohort) {
  const Eigen::Index dimensions = std::ssize(cohort.centre);
  Rows members(cohort.members.size(), dimensions);
  for (Eigen::Index i = 0; i < members.rows(); ++i) {
    members.row(i) = ToRows(cohort.members[i], dimensions);
  }
  return std::make_unique<CohortAdjusted>(ToRows(cohort.centre, dimensions), std::move(members),
                                          cohort.neighbours);
}

// Galleries record these with their calibrations, so they must never change.
std::string IdOf(const PlainCosine& cosine) {
  return cosine.stretched ? "stretched cosine" : "cosine";
}

std::string IdOf(const SiameseHead& head) {
  return Fingerprint(std::format("{} {} {}", head.unit, head.bias, BytesOf(head.weights)));
}

std::string IdOf(const Learned& learned) { return learned.fingerprint; }

std::string IdOf(const Cohort& cohort) {
  std::string all = std::format("{} {}", cohort.neighbours, BytesOf(cohort.centre));
  for (const std::vector<float>& member : cohort.members) all += BytesOf(member);
  return Fingerprint(all);
}

// Five decimals lose nothing that matters, and keep a cohort's file small.
void Round(nlohmann::json& json) {
  if (json.is_structured()) std::ranges::for_each(json, Round);
  if (json.is_number_float()) json = std::round(json.get<double>() * 1e5) / 1e5;
}

}  // namespace

Learned Learned::Of(const Pack& pack, float ceiling) {
  return {std::make_shared<MetricModel>(ParseMetricModel(pack.Read(kMetricFile))),
          pack.manifest().fingerprints.at(kMetricFile), ceiling};
}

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
    Scoring scoring;
    const nlohmann::json& comparator = json.at("comparator");
    if (const std::string kind = comparator.at("kind"); kind == "cosine") {
      scoring.comparator = comparator.get<PlainCosine>();
    } else if (kind == "cohort") {
      scoring.comparator = comparator.get<Cohort>();
    } else if (kind == "siamese") {
      scoring.comparator = comparator.get<SiameseHead>();
    } else if (kind == "learned") {
      scoring.comparator = Learned::Of(pack, comparator.at("ceiling"));
    } else {
      throw unusable("its comparator is not known");
    }
    const auto sound = [&](const auto& one) { return IsSound(one, info.dimensions); };
    const ThresholdRule& rule = scoring.rule.emplace(json.at("calibration").get<ThresholdRule>());
    if (!IsSound(rule) || !std::visit(sound, scoring.comparator))
      throw unusable("its values are out of range");
    return scoring;
  } catch (const nlohmann::json::exception& failure) {
    throw unusable(failure.what());
  }
}

void Scoring::Save(const ModelInfo& pack) const {
  nlohmann::json json = {{"digest", pack.digest}};
  if (rule) json["calibration"] = *rule;
  std::visit([&](const auto& one) { json["comparator"] = one; }, comparator);
  json["comparator"]["kind"] = kKinds.at(comparator.index());
  // What is learned may be tiny, or the ceiling that the calibration counts from.
  Round(std::holds_alternative<Cohort>(comparator) ? json : json["calibration"]);
  WriteFile(pack.folder / kScoringFile, json.dump() + "\n");
}

std::unique_ptr<Comparator> Scoring::MakeComparator() const {
  return std::visit([](const auto& one) { return Make(one); }, comparator);
}

std::string Scoring::ComparatorId() const {
  return std::visit([](const auto& one) { return IdOf(one); }, comparator);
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
