#pragma once

#include <vector>

#include "evaluate/subject.h"

namespace likeness {

// Fills in all that comes from comparing two photos: accuracy, curves, groups and suspects.
void MeasurePairs(const Subject& subject, const Progress& progress, Evaluation& result);

}  // namespace likeness
