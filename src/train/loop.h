#pragma once

#include <nlohmann/json_fwd.hpp>

#include "likeness/train.h"
#include "train/course.h"
#include "train/workshop.h"

namespace likeness {

// Trains `student` by `learner`, from the workshop's checkpoint if it has one, and leaves it with
// the values that did best on the validation people. Each checkpoint has `notes`, to which it adds
// "run". Fills the part of the summary from `seed` to `images_per_second`.
[[nodiscard]] TrainingSummary RunLoop(const Job& job, const Course& course, Student& student,
                                      Learner& learner, const Workshop& workshop,
                                      const nlohmann::json& notes,
                                      const TrainingObserver& observer);

}  // namespace likeness
