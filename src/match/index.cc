#include "match/index.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

namespace likeness {

void Index::Set(const std::string& person, const Templates& samples) {
  if (const auto known = rows_of_.find(person); known != rows_of_.end()) Remove(known);
  if (samples.vectors.rows() == 0) return;
  width_ = samples.vectors.cols();
  People::value_type& owner = *rows_of_.try_emplace(person).first;
  for (const float bias : samples.biases) {
    owner.second.push_back(owners_.size());
    owners_.push_back(&owner);
    biases_.push_back(bias);
  }
  const std::span values(samples.vectors.data(), samples.vectors.size());
  vectors_.insert(vectors_.end(), values.begin(), values.end());
}

// Fills each gap with the last row.
void Index::Remove(People::iterator person) {
  for (std::vector<std::size_t>& rows = person->second; !rows.empty(); rows.pop_back()) {
    const std::size_t gap = rows.back();
    const std::size_t last = owners_.size() - 1;
    if (gap != last) {
      *std::ranges::find(owners_[last]->second, last) = gap;
      owners_[gap] = owners_[last];
      biases_[gap] = biases_[last];
      std::copy_n(&vectors_[last * width_], width_, &vectors_[gap * width_]);
    }
    owners_.pop_back();
    biases_.pop_back();
    vectors_.resize(last * width_);
  }
  rows_of_.erase(person);
}

Rows Index::Scores(const Templates& probe) const {
  const Eigen::Index count = std::ssize(owners_);
  return Score(probe, Eigen::Map<const Rows>(vectors_.data(), count, probe.vectors.cols()),
               Eigen::Map<const Eigen::VectorXf>(biases_.data(), count));
}

Ranking Index::Vote(const Templates& probe, int neighbours, float threshold) const {
  const Rows scores = Scores(probe);
  std::vector<std::pair<float, const std::string*>> passing;
  for (Eigen::Index row = 0; row < scores.size(); ++row) {
    if (scores(0, row) >= threshold) passing.emplace_back(scores(0, row), &owners_[row]->first);
  }
  std::ranges::stable_sort(passing, std::greater(), [](const auto& one) { return one.first; });
  std::vector<Candidate> people;
  for (const auto [score, person] : passing | std::views::take(neighbours)) {
    const auto known = std::ranges::find(people, *person, &Candidate::person);
    ++(known == people.end() ? people.emplace_back(*person, score) : *known).votes;
  }
  std::ranges::stable_sort(people, std::greater(), &Candidate::votes);
  Ranking ranking;
  if (!people.empty()) ranking.best = people[0];
  if (people.size() > 1) ranking.runner_up = people[1];
  return ranking;
}

Ranking Index::Search(const Templates& probe, const std::string& except) const {
  const Rows scores = Scores(probe);
  Ranking ranking;
  for (Eigen::Index row = 0; row < scores.size(); ++row) {
    const float score = scores(0, row);
    if (ranking.runner_up && score <= ranking.runner_up->score) continue;
    const std::string& person = owners_[row]->first;
    if (person == except) continue;
    if (ranking.best && ranking.best->person == person) {
      ranking.best->score = std::max(ranking.best->score, score);
    } else if (!ranking.best || score > ranking.best->score) {
      ranking.runner_up = std::exchange(ranking.best, Candidate{person, score});
    } else {
      ranking.runner_up = Candidate{person, score};
    }
  }
  return ranking;
}

}  // namespace likeness
