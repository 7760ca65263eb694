#include "evaluate/people.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/collect.h"

namespace likeness {
namespace {

constexpr std::size_t kResamples = 200;
constexpr double kEachSide = 0.025;

}  // namespace

std::mt19937 SeededRandom(std::size_t seed) { return std::mt19937(seed); }

People People::Of(const Dataset& dataset) {
  // Each item leads to one that stands for its person.
  std::vector<std::size_t> next(dataset.items.size());
  std::map<std::string_view, std::size_t> named;
  for (std::size_t i = 0; i < next.size(); ++i) {
    const std::string& name = dataset.items[i].person;
    next[i] = name.empty() ? i : named.try_emplace(name, i).first->second;
  }
  const auto leader = [&](std::size_t i) {
    while (next[i] != i) i = next[i] = next[next[i]];
    return i;
  };
  for (const Dataset::Pair& pair : dataset.pairs) {
    if (pair.same) next[leader(pair.a)] = leader(pair.b);
  }
  People people;
  std::map<std::size_t, std::uint32_t> numbers;
  for (std::uint32_t i = 0; i < next.size(); ++i) {
    const auto [person, added] = numbers.try_emplace(leader(i), people.size());
    if (added) people.items.emplace_back();
    people.of.push_back(person->second);
    people.items[person->second].push_back(i);
  }
  return people;
}

std::vector<Estimate> Bootstrap(std::size_t people, int threads,
                                const std::function<std::vector<double>(const Weights&)>& measure) {
  const auto draws = Collect(kResamples + 1, threads, [&](std::size_t draw) {
    if (draw == kResamples) return measure(Weights(people, 1));
    std::mt19937 random = SeededRandom(draw);
    Weights weights(people);
    for (std::size_t i = 0; i < people; ++i) ++weights[random() % people];
    return measure(weights);
  });
  std::vector<Estimate> estimates;
  for (std::size_t i = 0; i < draws.back().size(); ++i) {
    const double value = draws.back()[i];
    std::vector<double> values;
    for (const std::vector<double>& draw : draws) {
      if (!std::isnan(draw[i])) values.push_back(draw[i]);
    }
    if (values.empty()) values = {value};
    std::ranges::sort(values);
    const auto outer = static_cast<std::size_t>(kEachSide * static_cast<double>(values.size()));
    estimates.push_back({value, std::min(value, values[outer]),
                         std::max(value, values[values.size() - 1 - outer])});
  }
  return estimates;
}

Estimate WithDoubt(Estimate estimate, double independent_trials) {
  const double doubt = std::min(1.0, 3 / independent_trials);
  if (estimate.value == 0) estimate.high = std::max(estimate.high, doubt);
  if (estimate.value == 1) estimate.low = std::min(estimate.low, 1 - doubt);
  return estimate;
}

}  // namespace likeness
