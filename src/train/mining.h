#pragma once

#include <cstdint>
#include <span>

#include "likeness/train.h"
#include "match/comparator.h"
#include "train/lesson.h"
#include "train/random.h"

// Chooses what to learn from a batch, in which `people` says whose each row is.
namespace likeness {

// Every pair, since the twins' work on each face serves all of them.
[[nodiscard]] PairLesson AllPairs(std::span<const std::int64_t> people);

// At random and semi-hard, a negative for each anchor and positive; the semi-hard one is the
// nearest beyond the positive, or failing that the farthest. Batch-hard gives each anchor its
// farthest positive and its nearest negative. Needs two people.
[[nodiscard]] TripletLesson MineTriplets(const Rows& embeddings,
                                         std::span<const std::int64_t> people, Mining mining,
                                         double margin, Random& random);

}  // namespace likeness
