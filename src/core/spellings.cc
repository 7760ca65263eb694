// The stable spellings of reasons, modes, roles, metrics and learners.

#include <algorithm>
#include <array>
#include <format>
#include <span>

#include "likeness/access.h"
#include "likeness/error.h"
#include "likeness/keys.h"
#include "likeness/metric.h"
#include "likeness/reason.h"

namespace likeness {
namespace {

// In the order of their enumerators.
constexpr auto kReasons = std::to_array<std::string_view>(
    {"match", "unknown", "ambiguous", "spoof", "poor_image", "not_allowed", "manual"});
constexpr auto kModes = std::to_array<std::string_view>({"face", "badge+face", "badge"});
constexpr auto kRoles = std::to_array<std::string_view>({"recognise", "admin"});
constexpr auto kMetrics = std::to_array<std::string_view>(
    {"cosine", "cosine_l2", "euclidean", "euclidean_l2", "manhattan", "manhattan_l2"});
constexpr auto kLearners =
    std::to_array<std::string_view>({"euclidean", "cosine", "kissme", "itml", "sub-sml"});

template <class Enum>
Enum Parse(std::string_view text, std::span<const std::string_view> spellings, const char* kind) {
  const auto found = std::ranges::find(spellings, text);
  if (found != spellings.end()) return static_cast<Enum>(found - spellings.begin());
  std::string known;
  for (const std::string_view word : spellings) known += std::format(", {}", word);
  throw Error(ErrorCode::kInvalidArgument,
              std::format("'{}' is not a {}. Give one of: {}.", text, kind, known.substr(2)));
}

}  // namespace

std::string_view ToString(Reason reason) { return kReasons.at(static_cast<std::size_t>(reason)); }
std::string_view ToString(Mode mode) { return kModes.at(static_cast<std::size_t>(mode)); }
std::string_view ToString(Role role) { return kRoles.at(static_cast<std::size_t>(role)); }
std::string_view ToString(Metric metric) { return kMetrics.at(static_cast<std::size_t>(metric)); }
std::string_view ToString(MetricLearner learner) {
  return kLearners.at(static_cast<std::size_t>(learner));
}

Reason ParseReason(std::string_view text) { return Parse<Reason>(text, kReasons, "reason"); }
Mode ParseMode(std::string_view text) { return Parse<Mode>(text, kModes, "mode"); }
Role ParseRole(std::string_view text) {
  if (text == "recognize" || text == "recognise-only" || text == "recognize-only")
    return Role::kRecognise;
  return Parse<Role>(text, kRoles, "role");
}
Metric ParseMetric(std::string_view text) { return Parse<Metric>(text, kMetrics, "metric"); }
MetricLearner ParseLearner(std::string_view text) {
  return Parse<MetricLearner>(text, kLearners, "learner");
}

}  // namespace likeness
