#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "likeness/engine.h"
#include "likeness/keys.h"

namespace likeness {

using Json = nlohmann::ordered_json;

// On one line. Bytes that are not UTF-8 are replaced.
[[nodiscard]] std::string Dump(const Json& value);

// To so many decimals, so that a float prints short.
[[nodiscard]] double Rounded(double value, int decimals);
[[nodiscard]] inline double RoundedScore(float score) { return Rounded(score, 6); }
[[nodiscard]] Json TextOrNull(std::string_view text);
[[nodiscard]] Json NumberOrNull(const auto& value) { return value ? Json(*value) : Json(); }

// Only where the face is.
[[nodiscard]] Json ToJson(const Face& face);
// The same, with its landmarks and confidence.
[[nodiscard]] Json DetectedJson(const Face& face);
[[nodiscard]] Json ToJson(const EmbeddedFace& face);
[[nodiscard]] Json ToJson(const Identification& result);
[[nodiscard]] Json ToJson(const Verification& result, const ModelInfo& model);
[[nodiscard]] Json ToJson(const Threshold& threshold);
// No fields where it was not checked.
[[nodiscard]] Json ToJson(const std::optional<Liveness>& liveness);

[[nodiscard]] Json ToJson(const Person& person);
[[nodiscard]] Json ToJson(const SampleInfo& sample);
[[nodiscard]] Json ToJson(const Enrollment& enrollment);

[[nodiscard]] Json ToJson(const Key& key);
[[nodiscard]] Json ToJson(const Error& error);

}  // namespace likeness
