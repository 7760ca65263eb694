#include "report/json.h"

#include <format>

#include "core/phrases.h"
#include "report/tables.h"

namespace likeness {
namespace {

// In the fewest digits that read back as the same float, so that it decides the same again.
double Exact(float value) { return std::stod(std::format("{}", value)); }

void Put(Json& object, const std::string& key, const Estimate& estimate) {
  object[key] = Rounded(estimate.value, 12);
  object[key + "_interval"] = {Rounded(estimate.low, 12), Rounded(estimate.high, 12)};
}

Json Each(const auto& values, const auto& convert) {
  Json list = Json::array();
  for (const auto& value : values) list.push_back(convert(value));
  return list;
}

Json ToJson(const FoldAccuracy& result) {
  Json object;
  Put(object, "accuracy", result.accuracy);
  object["standard_error"] = Rounded(result.standard_error, 6);
  object["metric"] = result.metric ? Json(ToString(*result.metric)) : Json();
  object["best_threshold"] = Exact(Oriented(result.metric, result.threshold));
  object["folds"] = Each(result.folds, [&](const FoldAccuracy::Fold& fold) -> Json {
    return {{"accuracy", Rounded(fold.accuracy, 6)},
            {"threshold", Exact(Oriented(result.metric, fold.threshold))}};
  });
  return object;
}

// Gives thresholds and scores as the evaluation's metric does.
class Writer {
 public:
  Writer(const Evaluation& evaluation, const Dataset& dataset)
      : evaluation_(evaluation), dataset_(dataset) {}

  void AddVerification(Json& object) const {
    const VerificationRates& rates = evaluation_.verification;
    Put(object, "equal_error_rate", rates.equal_error_rate);
    object["equal_error_threshold"] = Value(rates.equal_error_threshold);
    object["area_under_curve"] = Rounded(rates.area_under_curve, 12);
    object["operating_points"] = Points(rates.points, "true_accept_rate");
    if (const auto& decisions = evaluation_.decisions) {
      object["verify"] = {{"true_accepts", decisions->true_accepts},
                          {"false_accepts", decisions->false_accepts}};
      object["verify"].update(likeness::ToJson(decisions->threshold));
    }
    if (const auto& given = evaluation_.given) {
      object["given"] = Of(given->rates);
      Put(object["given"], "accuracy", given->accuracy);
    }
  }

  void AddSearches(Json& object, const SearchRates& search) const {
    const auto hits = [](const char* key) {
      return [key](const SearchRates::Hits& found) {
        Json entry = {{key, found.among}};
        Put(entry, "accuracy", found.share);
        return entry;
      };
    };
    object["one_shot"] = {{"enrolled", search.enrolled_people},
                          {"probes", search.known_probes},
                          {"n_way", Each(search.n_way, hits("n"))},
                          {"rank", Each(search.rank, hits("k"))}};
    object["open_set"] = {
        {"strangers", search.stranger_probes},
        {"fixed_threshold", Value(search.fixed_threshold)},
        {"fixed_rate", search.fixed_rate},
        {"sizes", Each(search.sizes, [&](const auto& size) { return Of(size); })}};
  }

  void AddLists(Json& object) const {
    object["groups"] = Each(evaluation_.groups, [&](const GroupRates& group) {
      Json entry = {{"group", group.name},
                    {"people", group.people},
                    {"same_pairs", group.same_pairs},
                    {"different_pairs", group.different_pairs}};
      Put(entry, "equal_error_rate", group.equal_error_rate);
      entry["rates"] = Each(group.rates, [&](const Rates& rates) { return Of(rates); });
      return entry;
    });
    object["suspects"] = Each(evaluation_.suspects, [&](const Suspect& suspect) -> Json {
      return {
          {"photo", ItemName(dataset_, suspect.item)},
          {"person", dataset_.items[suspect.item].person},
          {"own_score", suspect.own_score ? Json(Value(*suspect.own_score)) : Json()},
          {"like", suspect.other_score ? Json(ItemName(dataset_, suspect.other_item)) : Json()}};
    });
    object["curve"] = Each(evaluation_.verification.curve, [&](const auto& point) -> Json {
      return {{"threshold", Value(point.threshold)},
              {"false_accept_rate", Rounded(point.false_accepts, 12)},
              {"false_reject_rate", Rounded(point.false_rejects, 12)}};
    });
  }

 private:
  [[nodiscard]] double Value(float score) const {
    return Exact(Oriented(evaluation_.metric, score));
  }

  [[nodiscard]] Json Points(const std::vector<OperatingPoint>& points, const char* key) const {
    return Each(points, [&](const OperatingPoint& point) {
      Json entry = {{"false_accept_rate", point.rate}, {"threshold", Value(point.threshold)}};
      Put(entry, key, point.accepted);
      entry["extrapolated"] = point.extrapolated;
      return entry;
    });
  }

  [[nodiscard]] Json Of(const Rates& rates) const {
    Json entry = {{"threshold", Value(rates.threshold)}};
    Put(entry, "true_accept_rate", rates.true_accepts);
    Put(entry, "false_accept_rate", rates.false_accepts);
    return entry;
  }

  [[nodiscard]] Json Of(const SearchRates::OfSize& size) const {
    Json entry = {{"people", size.people},
                  {"operating_points", Points(size.points, "named_right")}};
    Put(entry, "let_in", size.let_in);
    entry["let_in_if_independent"] = size.let_in_if_independent;
    if (size.promise) {
      Json& own = entry["identify"] = likeness::ToJson(*size.promise);
      Put(own, "named_right", size.kept.true_accepts);
      Put(own, "let_in", size.kept.false_accepts);
    }
    return entry;
  }

  const Evaluation& evaluation_;
  const Dataset& dataset_;
};

}  // namespace

Json ToJson(const Evaluation& evaluation, const Dataset& dataset) {
  Json object = ToJson(evaluation.accuracy);
  object.update({{"model", evaluation.model.empty() ? Json() : Json(evaluation.model)},
                 {"photos", dataset.items.size()},
                 {"people", evaluation.people},
                 {"failed_photos", evaluation.failures.size()},
                 {"cached_photos", evaluation.cached_photos},
                 {"pairs", evaluation.same_pairs + evaluation.different_pairs},
                 {"same_pairs", evaluation.same_pairs},
                 {"different_pairs", evaluation.different_pairs},
                 {"failed_pairs", evaluation.failed_pairs},
                 {"fold_pairs", evaluation.fold_pairs}});
  const Writer writer(evaluation, dataset);
  writer.AddVerification(object);
  object["metrics"] =
      Each(evaluation.metrics, [](const FoldAccuracy& result) { return ToJson(result); });
  if (evaluation.search) writer.AddSearches(object, *evaluation.search);
  writer.AddLists(object);
  return object;
}

}  // namespace likeness
