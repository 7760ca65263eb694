#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "likeness/engine.h"
#include "likeness/metric.h"

// What Evaluate finds; docs/evaluate.md gives the methods. Every threshold here is a score, so for
// a distance it is the negative: see Oriented. Items are numbered as in the Dataset.
namespace likeness {

// A share, with a 95% interval from resampling people.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

// The laxest threshold at which strangers pass at no more than `rate`.
struct OperatingPoint {
  double rate = 0;
  float threshold = 0;
  // True pairs accepted; in a search, known people named right.
  Estimate accepted;
  // Whether the rate is rarer than the data can show.
  bool extrapolated = false;
};

// What passes one threshold.
struct Rates {
  float threshold = 0;
  Estimate true_accepts;
  Estimate false_accepts;
};

// Each fold is scored at the threshold that does best on the others.
struct FoldAccuracy {
  struct Fold {
    double accuracy = 0;
    float threshold = 0;
  };
  // None for the pack's own score.
  std::optional<Metric> metric;
  // The mean over the folds, and its standard error.
  Estimate accuracy;
  double standard_error = 0;
  // The best on all the folds: the one to use elsewhere.
  float threshold = 0;
  std::vector<Fold> folds;
};

struct VerificationRates {
  struct Point {
    float threshold = 0;
    double false_accepts = 0;
    double false_rejects = 0;
  };
  struct Bin {
    float from = 0;
    float to = 0;
    // Shares of each kind of pair.
    double same = 0;
    double different = 0;
  };
  struct Mistake {
    std::size_t a = 0;
    std::size_t b = 0;
    float score = 0;
  };

  Estimate equal_error_rate;
  float equal_error_threshold = 0;
  double area_under_curve = 0;
  // At 1e-2 to 1e-6.
  std::vector<OperatingPoint> points;
  // The ROC and DET curve, strictest first. A long one is thinned.
  std::vector<Point> curve;
  std::vector<Bin> histogram;
  // The worst first.
  std::vector<Mistake> lowest_same;
  std::vector<Mistake> highest_different;
};

struct GroupRates {
  std::string name;
  std::size_t people = 0;
  std::size_t same_pairs = 0;
  std::size_t different_pairs = 0;
  Estimate equal_error_rate;
  // At each of Evaluation::group_thresholds. A share of no pairs is NaN.
  std::vector<Rates> rates;
};

struct SearchRates {
  struct Hits {
    std::size_t among = 0;
    Estimate share;
  };
  struct OfSize {
    std::size_t people = 0;
    // At 1e-2 and 1e-3.
    std::vector<OperatingPoint> points;
    // At `fixed_threshold`, and 1 - (1 - fixed_rate)^people.
    Estimate let_in;
    double let_in_if_independent = 0;
    // At the threshold that a gallery of this size would set.
    std::optional<Threshold> promise;
    Rates kept;
  };

  std::size_t enrolled_people = 0;
  std::size_t known_probes = 0;
  std::size_t stranger_probes = 0;
  // The right person is the best among so many, or among the so many best of all.
  std::vector<Hits> n_way;
  std::vector<Hits> rank;
  // One threshold for every size, and how often one stranger passes it against one person.
  float fixed_threshold = 0;
  double fixed_rate = 0;
  std::vector<OfSize> sizes;
};

// A photo that may carry the wrong label.
struct Suspect {
  std::size_t item = 0;
  // Its mean score with its own person's other photos, if there are any.
  std::optional<float> own_score;
  std::size_t own_item = 0;
  // Someone else's photo that it matches, if one does.
  std::optional<float> other_score;
  std::size_t other_item = 0;
};

struct Evaluation {
  // What Engine::Verify accepts, at its own threshold.
  struct Decisions {
    Threshold threshold;
    std::size_t true_accepts = 0;
    std::size_t false_accepts = 0;
  };
  // At EvaluateOptions::threshold. The accuracy is on the folds' pairs.
  struct Given {
    Estimate accuracy;
    Rates rates;
  };

  // Empty for embeddings from any source.
  std::string model;
  std::optional<Metric> metric;
  std::size_t people = 0;
  std::size_t same_pairs = 0;
  std::size_t different_pairs = 0;
  // Pairs with an item in `failures`.
  std::size_t failed_pairs = 0;
  std::vector<PhotoFailure> failures;
  std::size_t cached_photos = 0;
  // Why the cache was not used, if it was asked for.
  std::string cache_problem;

  FoldAccuracy accuracy;
  std::size_t fold_pairs = 0;
  // One for each metric, on the same pairs.
  std::vector<FoldAccuracy> metrics;
  VerificationRates verification;
  // None where the pack is not calibrated, or a metric was chosen.
  std::optional<Decisions> decisions;
  std::optional<Given> given;
  // The thresholds of the points that are not extrapolated, and that of `decisions`.
  std::vector<Threshold> group_thresholds;
  std::vector<GroupRates> groups;
  // None for a list of pairs, or with fewer than two people to enrol.
  std::optional<SearchRates> search;
  // The likeliest first.
  std::vector<Suspect> suspects;
  // Where each item's face is. Empty for ready embeddings.
  std::vector<Box> boxes;
};

}  // namespace likeness
