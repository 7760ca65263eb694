#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "train/course.h"
#include "train/sampler.h"

namespace likeness {

// The people of a run, dealt into three parts.
struct Cast {
  struct Member {
    std::string name;
    // All their photos, and those in which a face was found.
    Album photos;
    Album faces;
  };
  using Part = std::vector<Member>;

  // For the weights; for choosing among checkpoints; and for nothing but the last measurement.
  Part training;
  Part validation;
  Part held_out;

  // Everyone in training, in an order of the seed's choosing. `found` is asked of each photo.
  Cast(std::span<const std::string> people, const std::function<bool(std::size_t)>& found,
       int seed);

  // For learning who is who, where `missed` photos had no face. Throws kInvalidData if too few
  // people have two faces.
  [[nodiscard]] static Cast ForPairs(const Job& job, const std::function<bool(std::size_t)>& found,
                                     std::size_t missed);

  // Moves people out of training until each other part has its share of those who are `wanted`:
  // 15%, but at least `fewest`.
  void SetAside(const std::function<bool(const Member&)>& wanted, std::size_t fewest);

  void Describe(TrainingSummary& summary) const;
};

}  // namespace likeness
