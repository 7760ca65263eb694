#pragma once

#include <string>

#include "likeness/events.h"
#include "wire/results.h"

namespace likeness {

// The same fields for every event, with null for what it lacks.
[[nodiscard]] Json ToJson(const Event& event);
// The same with its candidate, which is for operators alone.
[[nodiscard]] Json LoggedJson(const Event& event);

// The fields of LoggedJson, safe to open in a spreadsheet. Neither has a line ending.
[[nodiscard]] std::string EventsCsvHeader();
[[nodiscard]] std::string ToCsv(const Event& event);

[[nodiscard]] Json ToJson(const AuditEntry& entry);

}  // namespace likeness
