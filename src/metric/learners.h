#pragma once

#include <span>

#include "likeness/metric_learning.h"

// What FitMetric chooses among, once it has checked its input.
namespace likeness {

using Pairs = std::span<const LabelledPair>;

[[nodiscard]] MetricFit FitKissme(const Matrix& points, Pairs pairs, const MetricOptions& options);
[[nodiscard]] MetricFit FitItml(const Matrix& points, Pairs pairs, const MetricOptions& options);
[[nodiscard]] MetricFit FitSubSml(const Matrix& points, Pairs pairs, const MetricOptions& options);

// -(x - t)'M(x - t)
[[nodiscard]] LearnedMetric Mahalanobis(Matrix distance);

// A row for each pair: a + sign x b.
[[nodiscard]] Matrix Combined(const Matrix& points, Pairs pairs, double sign);

// The covariance of one kind of pair's differences, made positive definite.
[[nodiscard]] Matrix PairCovariance(const Matrix& points, Pairs pairs, bool same,
                                    const MetricOptions& options);

// W, for which W covariance W' is the identity.
[[nodiscard]] Matrix Whitening(const Matrix& covariance);

// Whether an iterative fit is to take another step.
[[nodiscard]] bool GoesOn(const MetricFit& fit, const MetricOptions& options);

}  // namespace likeness
