#include "evaluate/pairs.h"

#include <algorithm>
#include <format>
#include <map>

#include "evaluate/blocks.h"
#include "evaluate/folds.h"
#include "evaluate/suspects.h"
#include "evaluate/tally.h"

namespace likeness {
namespace {

constexpr std::size_t kMostGroups = 100;
constexpr std::size_t kExactInGroup = TrialSample::kExact / 10;

std::vector<ScoredPair> ScoreListed(const Subject& subject, const std::vector<Dataset::Pair>& pairs,
                                    const Comparator& comparator, const Rows& features) {
  const Templates probes = comparator.Prepare(features, Side::kProbe);
  const Templates references = comparator.Prepare(features, Side::kEnrolled);
  std::vector<ScoredPair> scored;
  for (const auto& [a, b, same, fold, group] : pairs) {
    scored.push_back({kMissed, same, fold, subject.people.of[a], subject.people.of[b]});
    if (!subject.found(a) || !subject.found(b)) continue;
    scored.back().score = Score(probes.Slice(static_cast<Eigen::Index>(a), 1),
                                references.Slice(static_cast<Eigen::Index>(b), 1))
                              .value();
  }
  return scored;
}

// Takes each pair's score once, for every measure.
class Gatherer {
 public:
  explicit Gatherer(const Subject& subject)
      : subject_(subject), all_(subject.people), suspects_(subject.dataset.items.size()) {
    for (const Dataset::Item& item : subject.dataset.items)
      item_groups_.push_back(Group(item.group));
    if (subject.rule) decisions_ = {subject.rule->ToVerify(subject.false_accept_rate)};
  }

  // Null for no name.
  PairTally* Group(const std::string& name) {
    if (name.empty()) return nullptr;
    PairTally* group = &groups_.try_emplace(name, subject_.people, kExactInGroup).first->second;
    if (groups_.size() <= kMostGroups) return group;
    throw Error(
        ErrorCode::kInvalidData,
        std::format("there are over {} groups. Check the column, or merge some.", kMostGroups));
  }

  void Add(const Trial& trial, bool same, PairTally* group = nullptr) {
    all_.Add(trial, same);
    suspects_.Add(trial, same);
    if (group == nullptr && item_groups_[trial.a] == item_groups_[trial.b])
      group = item_groups_[trial.a];
    if (group != nullptr) group->Add(trial, same);
    if (decisions_ && trial.score >= decisions_->threshold.score && WouldJudge(trial)) {
      ++(same ? decisions_->true_accepts : decisions_->false_accepts);
    }
  }

  // Returns the rates at the given threshold, if there is one.
  std::vector<Rates> Finish(Evaluation& result) {
    const EvaluateOptions& options = subject_.options;
    result.same_pairs = all_.same_pairs();
    result.different_pairs = all_.different_pairs();
    result.failed_pairs = all_.failed_pairs();
    result.decisions = decisions_;
    std::vector<float> thresholds;
    if (options.threshold) thresholds.push_back(Oriented(options.metric, *options.threshold));
    PairTally::Whole whole = all_.TakeWhole(thresholds, options.threads);
    result.verification = std::move(whole.verification);
    result.suspects = suspects_.Find(whole.typical_same, whole.typical_different);
    if (!groups_.empty()) FinishGroups(result);
    return whole.rates;
  }

 private:
  // Engine::Verify refuses two poor faces, or a main face that is not clear.
  [[nodiscard]] bool WouldJudge(const Trial& trial) const {
    const MainFaces::Entry& a = subject_.faces.entries[trial.a];
    const MainFaces::Entry& b = subject_.faces.entries[trial.b];
    return (a.flaw == Flaw::kNone || b.flaw == Flaw::kNone) && !a.face.contested &&
           !b.face.contested;
  }

  void FinishGroups(Evaluation& result) {
    for (const OperatingPoint& point : result.verification.points) {
      if (point.extrapolated && !result.group_thresholds.empty()) break;
      result.group_thresholds.push_back({point.threshold, point.rate, point.extrapolated});
    }
    if (decisions_) result.group_thresholds.push_back(decisions_->threshold);
    std::vector<float> thresholds(result.group_thresholds.size());
    std::ranges::transform(result.group_thresholds, thresholds.begin(), &Threshold::score);
    for (auto& [name, tally] : groups_) {
      result.groups.push_back(tally.TakeGroup(thresholds, subject_.options.threads));
      result.groups.back().name = name;
    }
  }

  const Subject& subject_;
  PairTally all_;
  SuspectFinder suspects_;
  std::map<std::string, PairTally> groups_;
  std::vector<PairTally*> item_groups_;
  std::optional<Evaluation::Decisions> decisions_;
};

void GatherAll(const Subject& subject, const Progress& progress, Gatherer& gatherer) {
  const Templates probes = subject.comparator.Prepare(subject.steadiest(), Side::kProbe);
  const Templates references = subject.comparator.Prepare(subject.steadiest(), Side::kEnrolled);
  const auto count = static_cast<std::size_t>(probes.biases.size());
  const std::vector<std::uint32_t>& person = subject.people.of;
  ForEachBlockBelowDiagonal(
      probes, references, subject.options.threads, [&](std::uint32_t first, const Rows& scores) {
        for (std::uint32_t a = first; a < first + scores.rows(); ++a) {
          for (std::uint32_t b = 0; b < a; ++b) {
            const float score =
                subject.found(a) && subject.found(b) ? scores(a - first, b) : kMissed;
            gatherer.Add({score, b, a}, person[a] == person[b]);
          }
        }
        const std::size_t done = first + scores.rows();
        if (progress) progress(done * done / count, count);
      });
}

}  // namespace

void MeasurePairs(const Subject& subject, const Progress& progress, Evaluation& result) {
  const EvaluateOptions& options = subject.options;
  const bool listed = !subject.dataset.pairs.empty();
  const std::vector<Dataset::Pair> pairs =
      listed ? subject.dataset.pairs : DealPairs(subject.people);
  const std::vector<ScoredPair> scored =
      ScoreListed(subject, pairs, subject.comparator, subject.steadiest());
  const std::size_t people = subject.people.size();
  result.fold_pairs = pairs.size();
  result.accuracy = CrossValidate(scored, people, options.threads);
  result.accuracy.metric = options.metric;
  for (const Metric metric : kAllMetrics) {
    result.metrics.push_back(
        CrossValidate(ScoreListed(subject, pairs, PlainMetric(metric), subject.faces.plain), people,
                      options.threads));
    result.metrics.back().metric = metric;
  }

  Gatherer gatherer(subject);
  for (std::size_t i = 0; listed && i < pairs.size(); ++i) {
    const auto& [a, b, same, fold, group] = pairs[i];
    gatherer.Add({scored[i].score, static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b)},
                 same, gatherer.Group(group));
  }
  if (!listed) GatherAll(subject, progress, gatherer);
  for (const Rates& rates : gatherer.Finish(result)) {
    result.given = {AccuracyAt(rates.threshold, scored, people, options.threads), rates};
  }
}

}  // namespace likeness
