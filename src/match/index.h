#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "match/comparator.h"

namespace likeness {

struct Candidate {
  std::string person;
  float score = 0;  // Of their best sample.
  int votes = 0;
};

struct Ranking {
  std::optional<Candidate> best;
  std::optional<Candidate> runner_up;  // Always another person.
};

// Enrolled templates in memory, searched exactly. A change costs as much as that person's samples.
class Index {
 public:
  // Replaces a person's samples. With none, it removes the person.
  void Set(const std::string& person, const Templates& samples);

  [[nodiscard]] std::size_t samples() const { return owners_.size(); }
  [[nodiscard]] std::size_t people() const { return rows_of_.size(); }

  // For one probe, among everyone but `except`.
  [[nodiscard]] Ranking Search(const Templates& probe, const std::string& except = {}) const;
  // The same by the votes of the `neighbours` best samples that reach `threshold`, and then by
  // score.
  [[nodiscard]] Ranking Vote(const Templates& probe, int neighbours, float threshold) const;

 private:
  using People = std::unordered_map<std::string, std::vector<std::size_t>>;

  void Remove(People::iterator person);
  // One for each row.
  [[nodiscard]] Rows Scores(const Templates& probe) const;

  People rows_of_;
  std::vector<People::value_type*> owners_;  // These three have an entry for each row.
  std::vector<float> vectors_;
  std::vector<float> biases_;
  std::size_t width_ = 0;
};

}  // namespace likeness
