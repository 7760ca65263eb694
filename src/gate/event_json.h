#pragma once

#include <nlohmann/json.hpp>

#include "likeness/events.h"

namespace likeness {

// The same fields for every event, with null for what it lacks.
[[nodiscard]] nlohmann::ordered_json ToJson(const Event& event);

}  // namespace likeness
