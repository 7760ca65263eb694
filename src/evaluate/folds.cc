#include "evaluate/folds.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace likeness {
namespace {

constexpr std::size_t kFolds = 10;

// So that nobody with many photos outweighs the rest.
constexpr std::size_t kMostPhotosPaired = 10;

// Raises the threshold past each score in turn, and keeps the middle of the best gap.
float BestThreshold(const std::vector<ScoredPair>& ascending, std::optional<int> held_out) {
  std::optional<float> previous;
  float best = 0;
  int gain = 0;  // In right answers, over accepting everything.
  int best_gain = -1;
  for (const ScoredPair& pair : ascending) {
    if (pair.fold == held_out || pair.score == kMissed) continue;
    if (gain > best_gain && pair.score != previous) {
      best_gain = gain;
      best = std::midpoint(pair.score, previous.value_or(pair.score));
    }
    gain += pair.same ? -1 : 1;
    previous = pair.score;
  }
  return previous && gain > best_gain ? std::nextafter(*previous, HUGE_VALF) : best;
}

bool IsRight(const ScoredPair& pair, float threshold) {
  return pair.score != kMissed && (pair.score >= threshold) == pair.same;
}

// `credit` is what each pair adds to the accuracy if it is right.
Estimate Accuracy(const std::vector<ScoredPair>& pairs, std::size_t people, int threads,
                  const std::vector<bool>& right, const std::vector<double>& credit) {
  const auto measure = [&](const Weights& weights) {
    double hits = 0;
    double all = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const double weight = credit[i] * WeightOf(weights, pairs[i].a, pairs[i].b);
      hits += right[i] ? weight : 0;
      all += weight;
    }
    return std::vector{hits / all};
  };
  return WithDoubt(Bootstrap(people, threads, measure).front(), static_cast<double>(people));
}

// The true pairs of a few photos of each of `members`, who are two or more, and as many false ones.
void AddPairs(const People& people, const std::vector<std::uint32_t>& members, int fold,
              std::mt19937& random, std::vector<Dataset::Pair>& pairs) {
  for (std::size_t member = 0; member < members.size(); ++member) {
    std::vector<std::uint32_t> own;
    std::ranges::sample(people.items[members[member]], std::back_inserter(own), kMostPhotosPaired,
                        random);
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const auto& others =
            people
                .items[members[(member + 1 + (random() % (members.size() - 1))) % members.size()]];
        pairs.push_back({own[i], own[j], true, fold});
        pairs.push_back(
            {own[random() % 2 == 0 ? i : j], others[random() % others.size()], false, fold});
      }
    }
  }
}

}  // namespace

std::vector<LabelledPair> DealToLearn(const People& people, std::mt19937& random) {
  constexpr std::size_t kMostPairs = 20'000;
  std::vector<std::uint32_t> members(people.size());
  std::ranges::iota(members, 0);
  std::vector<Dataset::Pair> dealt;
  if (members.size() > 1) AddPairs(people, members, 0, random, dealt);
  std::ranges::shuffle(dealt, random);
  std::vector<LabelledPair> pairs;
  for (const Dataset::Pair& pair : dealt | std::views::take(kMostPairs))
    pairs.push_back({pair.a, pair.b, pair.same});
  return pairs;
}

std::vector<Dataset::Pair> DealPairs(const People& people) {
  std::mt19937 random = SeededRandom();
  std::vector<std::uint32_t> order(people.size());
  std::ranges::iota(order, 0);
  std::ranges::shuffle(order, random);
  const auto singles = std::ranges::stable_partition(
      order, [&](std::uint32_t person) { return people.items[person].size() > 1; });
  const std::size_t count =
      std::max<std::size_t>(1, std::min({kFolds, order.size() - singles.size(), order.size() / 2}));
  std::vector<std::vector<std::uint32_t>> folds(count);
  for (std::size_t i = 0; i < order.size(); ++i) folds[i % count].push_back(order[i]);
  std::vector<Dataset::Pair> pairs;
  for (std::size_t i = 0; i < count; ++i)
    AddPairs(people, folds[i], static_cast<int>(i), random, pairs);
  for (std::size_t i = 0; count == 1 && i < pairs.size(); ++i) {
    pairs[i].fold = static_cast<int>((pairs.size() > 2 ? i / 2 : i) % kFolds);
  }
  return pairs;
}

FoldAccuracy CrossValidate(std::vector<ScoredPair> pairs, std::size_t people, int threads) {
  std::ranges::sort(pairs, {}, &ScoredPair::score);
  struct Tally {
    double pairs = 0;
    double right = 0;
    float threshold = 0;
  };
  std::map<int, Tally> folds;
  for (const ScoredPair& pair : pairs) ++folds[pair.fold].pairs;
  if (folds.size() < 2 || folds.size() > 100) {
    throw Error(ErrorCode::kInvalidData,
                "a threshold is chosen on other folds, so give pairs in 2 to 100 folds.");
  }
  for (auto& [number, fold] : folds) fold.threshold = BestThreshold(pairs, number);
  std::vector<bool> right;
  std::vector<double> credit;
  for (const ScoredPair& pair : pairs) {
    Tally& fold = folds[pair.fold];
    right.push_back(IsRight(pair, fold.threshold));
    fold.right += right.back() ? 1 : 0;
    credit.push_back(1 / fold.pairs);
  }

  FoldAccuracy result = {.accuracy = Accuracy(pairs, people, threads, right, credit),
                         .threshold = BestThreshold(pairs, std::nullopt)};
  double squares = 0;
  for (const auto& [number, fold] : folds) {
    result.folds.push_back({fold.right / fold.pairs, fold.threshold});
    squares += std::pow(result.folds.back().accuracy - result.accuracy.value, 2);
  }
  const auto count = static_cast<double>(folds.size());
  result.standard_error = std::sqrt(squares / (count - 1) / count);
  return result;
}

Estimate AccuracyAt(float threshold, const std::vector<ScoredPair>& pairs, std::size_t people,
                    int threads) {
  std::vector<bool> right(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) right[i] = IsRight(pairs[i], threshold);
  return Accuracy(pairs, people, threads, right, std::vector<double>(pairs.size(), 1));
}

}  // namespace likeness
