#pragma once

#include "evaluate/crowd.h"
#include "likeness/train.h"
#include "match/scoring.h"

namespace likeness {

// Gives `pack` its scoring, with thresholds from people whom its weights never saw.
[[nodiscard]] TrainingSummary::Calibration CalibratePack(const ModelInfo& pack, Scoring scoring,
                                                         const Crowd& crowd);

}  // namespace likeness
