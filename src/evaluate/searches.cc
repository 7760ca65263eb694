#include "evaluate/searches.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "engine/roster.h"
#include "evaluate/blocks.h"
#include "evaluate/error_curve.h"

namespace likeness {
namespace {

constexpr std::array kRates = {1e-2, 1e-3};
constexpr std::array<std::size_t, 5> kWays = {2, 5, 10, 20, 100};
constexpr std::array<std::size_t, 4> kRanks = {1, 5, 10, 20};

// Few probes each meet several random galleries.
constexpr std::size_t kSearchesWanted = 50'000;
constexpr std::size_t kMostGalleries = 20;

// Who is enrolled, in a random order, so that any run of them is a random gallery.
struct Enrolled {
  std::vector<std::uint32_t> people;
  std::vector<Eigen::Index> starts = {0};  // Of each one's templates, and then the end.
  Templates templates;
  Rows first_samples;
  std::vector<bool> items;  // Whether each item is enrolled.
  std::vector<bool> meant;  // Whether each person has such an item, with or without a face.
  bool fixed = false;       // Whether the data set chose them.
};

Enrolled Enrol(const Subject& subject) {
  const std::vector<Dataset::Item>& items = subject.dataset.items;
  Enrolled enrolled = {.items = std::vector<bool>(items.size()),
                       .meant = std::vector<bool>(subject.people.size()),
                       .fixed = items.front().enrolled.has_value()};
  std::vector<std::uint32_t> order(subject.people.size());
  std::ranges::iota(order, 0);
  std::ranges::shuffle(order, SeededRandom());
  std::vector<float> vectors;
  std::vector<float> biases;
  std::vector<std::uint32_t> firsts;
  for (const std::uint32_t person : order) {
    const std::vector<std::uint32_t>& own = subject.people.items[person];
    std::vector<std::uint32_t> samples;
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!items[own[i]].enrolled.value_or(i < subject.options.samples)) continue;
      enrolled.items[own[i]] = enrolled.meant[person] = true;
      if (subject.found(own[i])) samples.push_back(own[i]);
    }
    if (samples.empty()) continue;
    const Templates templates =
        PreparePerson(subject.comparator, subject.steadiest()(samples, Eigen::placeholders::all));
    vectors.insert(vectors.end(), templates.vectors.data(),
                   templates.vectors.data() + templates.vectors.size());
    biases.insert(biases.end(), templates.biases.begin(), templates.biases.end());
    enrolled.people.push_back(person);
    enrolled.starts.push_back(std::ssize(biases));
    firsts.push_back(samples.front());
  }
  if (biases.empty()) return enrolled;
  enrolled.templates = {ToRows(vectors, std::ssize(vectors) / std::ssize(biases)),
                        Eigen::Map<Eigen::VectorXf>(biases.data(), std::ssize(biases))};
  enrolled.first_samples = subject.steadiest()(firsts, Eigen::placeholders::all);
  return enrolled;
}

class Searches {
 public:
  Searches(const Subject& subject, const Enrolled& enrolled, float fixed_threshold)
      : subject_(subject),
        enrolled_(enrolled),
        galleries_(std::clamp<std::size_t>(kSearchesWanted / subject.dataset.items.size(), 1,
                                           kMostGalleries)),
        strangers_of_(subject.people.size()),
        result_{.enrolled_people = enrolled.people.size(), .fixed_threshold = fixed_threshold} {
    // Where everyone is enrolled, a stranger is a photo whose own person is left out.
    const std::size_t largest = enrolled.people.size() - (enrolled.fixed ? 0 : 1);
    for (std::size_t size = 1; size < largest; size *= 10) sizes_.push_back({size});
    sizes_.push_back({largest});
  }

  // `scores` are against all the enrolled templates.
  void Add(std::uint32_t item, const Eigen::Ref<const Eigen::RowVectorXf>& scores) {
    const std::uint32_t person = subject_.people.of[item];
    const bool known = enrolled_.meant[person] && !enrolled_.items[item];
    const bool stranger = subject_.found(item) && (!enrolled_.fixed || !enrolled_.meant[person]);
    float own = kMissed;
    std::vector<float> others;
    for (std::size_t i = 0; i < enrolled_.people.size(); ++i) {
      const Eigen::Index start = enrolled_.starts[i];
      const float best = scores.segment(start, enrolled_.starts[i + 1] - start).maxCoeff();
      if (enrolled_.people[i] != person) others.push_back(best);
      if (enrolled_.people[i] == person && subject_.found(item)) own = best;
    }
    const auto reaching = [&](float line) {
      return std::ranges::count_if(others, [&](float score) { return score >= line; });
    };
    if (known) ranks_.push_back({person, own == kMissed ? kNever : reaching(own)});
    if (stranger) {
      ++strangers_of_[person];
      passed_ += static_cast<double>(reaching(result_.fixed_threshold));
      compared_ += static_cast<double>(others.size());
    }
    for (std::size_t i = 0; i < galleries_ && (known || stranger); ++i) {
      std::ranges::rotate(others,
                          others.begin() + static_cast<std::ptrdiff_t>(random_() % others.size()));
      for (Size& size : sizes_)
        size.Add(item, others, known ? std::optional(own) : std::nullopt, stranger);
    }
  }

  std::optional<SearchRates> Finish() {
    if (ranks_.empty()) return std::nullopt;
    result_.known_probes = ranks_.size();
    result_.stranger_probes = std::reduce(strangers_of_.begin(), strangers_of_.end());
    FinishOneShot();
    if (result_.stranger_probes == 0) return result_;
    result_.fixed_rate = passed_ / compared_;
    for (Size& size : sizes_) result_.sizes.push_back(FinishSize(size));
    return result_;
  }

 private:
  static constexpr std::ptrdiff_t kNever = std::numeric_limits<std::ptrdiff_t>::max();
  struct Rank {
    std::uint32_t person;
    std::ptrdiff_t ahead;  // How many other people score as high as their own.
  };
  struct Size {
    std::size_t people;
    std::vector<Trial> known;
    std::vector<Trial> strangers;

    // The gallery is the first of `others`. For a known probe its `own` person takes the last
    // place.
    void Add(std::uint32_t item, std::span<const float> others, std::optional<float> own,
             bool stranger) {
      const Eigen::Map<const Eigen::ArrayXf> rivals(others.data(),
                                                    static_cast<Eigen::Index>(people) - 1);
      const float best = people == 1 ? kMissed : rivals.maxCoeff();
      if (own) known.push_back({*own > best ? *own : kMissed, item, item});
      if (stranger) strangers.push_back({std::max(best, others[people - 1]), item, item});
    }
  };

  // The mean over the known probes of `hit`, which is given how many people are ahead.
  [[nodiscard]] Estimate Mean(const std::function<double(double)>& hit) const {
    std::vector<double> hits(subject_.people.size());
    std::vector<double> tries(hits.size());
    for (const auto& [person, ahead] : ranks_) {
      hits[person] += ahead == kNever ? 0 : hit(static_cast<double>(ahead));
      ++tries[person];
    }
    const auto measure = [&](const Weights& weights) {
      return std::vector{std::inner_product(hits.begin(), hits.end(), weights.begin(), 0.0) /
                         std::inner_product(tries.begin(), tries.end(), weights.begin(), 0.0)};
    };
    const auto tried = std::ranges::count_if(tries, [](double count) { return count > 0; });
    return WithDoubt(Bootstrap(hits.size(), 1, measure).front(), static_cast<double>(tried));
  }

  void FinishOneShot() {
    const auto others = static_cast<double>(result_.enrolled_people - 1);
    for (const std::size_t ways : kWays) {
      // The chance that none of those ahead is drawn: the mean over every choice of rivals.
      const auto hit = [&](double ahead) {
        double chance = 1;
        for (std::size_t i = 0; i + 1 < ways; ++i)
          chance *= std::max(0.0, 1 - (ahead / (others - static_cast<double>(i))));
        return chance;
      };
      if (ways <= result_.enrolled_people) result_.n_way.push_back({ways, Mean(hit)});
    }
    for (const std::size_t rank : kRanks) {
      const auto hit = [&](double ahead) { return ahead < static_cast<double>(rank) ? 1 : 0; };
      if (rank < result_.enrolled_people) result_.rank.push_back({rank, Mean(hit)});
    }
  }

  [[nodiscard]] std::optional<Threshold> Promise(std::size_t people) const {
    if (!subject_.rule) return std::nullopt;
    const auto census = static_cast<Eigen::Index>(std::min(people, kCensusPeople));
    return subject_.rule->ToSearch(
        subject_.false_accept_rate, enrolled_.starts[people], people,
        Site::Measure(subject_.comparator, enrolled_.first_samples.topRows(census)));
  }

  SearchRates::OfSize FinishSize(Size& size) const {
    double evidence = 0;
    for (const std::size_t photos : strangers_of_)
      evidence += std::min(static_cast<double>(photos), kMostCountedAlike);
    evidence *= static_cast<double>(std::min(galleries_, sizes_.back().people / size.people));
    const std::optional<Threshold> promise = Promise(size.people);
    const std::array thresholds = {result_.fixed_threshold, promise.value_or(Threshold()).score};
    const ErrorCurve curve(std::move(size.known), std::move(size.strangers), subject_.people,
                           evidence);
    ErrorCurve::Summary summary = curve.Summarize(kRates, thresholds, subject_.options.threads);
    return {.people = size.people,
            .points = std::move(summary.points),
            .let_in = summary.rates[0].false_accepts,
            .let_in_if_independent = 1 - std::pow(1 - result_.fixed_rate, size.people),
            .promise = promise,
            .kept = promise ? summary.rates[1] : Rates()};
  }

  const Subject& subject_;
  const Enrolled& enrolled_;
  std::size_t galleries_;
  std::mt19937 random_ = SeededRandom();
  std::vector<Size> sizes_;
  std::vector<Rank> ranks_;
  std::vector<std::size_t> strangers_of_;  // Photos, by person.
  double passed_ = 0;
  double compared_ = 0;
  SearchRates result_;
};

}  // namespace

std::optional<SearchRates> MeasureSearches(const Subject& subject, float fixed_threshold) {
  const Enrolled enrolled = Enrol(subject);
  if (enrolled.people.size() < 2) return std::nullopt;
  const Templates probes = subject.comparator.Prepare(subject.faces.plain, Side::kProbe);
  Searches searches(subject, enrolled, fixed_threshold);
  ParallelMap(
      CountBlocks(probes.biases.size()), subject.options.threads,
      [&](std::size_t number) { return Score(Block(probes, number), enrolled.templates); },
      [&](std::size_t number, const Rows& scores) {
        for (Eigen::Index i = 0; i < scores.rows(); ++i)
          searches.Add((number * kBlock) + i, scores.row(i));
      });
  return searches.Finish();
}

}  // namespace likeness
