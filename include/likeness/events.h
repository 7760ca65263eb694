#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "likeness/access.h"
#include "likeness/reason.h"

namespace likeness {

// One decision of a gate.
struct Event {
  // The log keeps only the id, so the name is empty once the person is removed.
  struct Subject {
    std::string id;
    std::string name;
  };

  std::string id;
  // UTC, in ISO 8601.
  std::string time;
  std::string door;
  // What was asked for.
  Mode mode = Mode::kFace;
  Reason reason = Reason::kUnknown;
  // One word on a refusal, such as "blurred" or "suspended"; docs/gate.md lists them.
  std::string detail;
  // Who it was. Empty unless the reason is kMatch or kNotAllowed.
  Subject person;
  // Who it may have been: the badge's holder, or the person that a refused face came close to.
  Subject candidate;
  // Counted from 0.
  std::optional<std::int64_t> frame;
  std::optional<double> score;
  std::optional<double> threshold;
  std::optional<double> false_accept_rate;
  // Both from 0 to 1.
  std::optional<double> quality;
  std::optional<double> liveness;
  // A JPEG of a refused face, where the door keeps them.
  std::string crop;

  [[nodiscard]] bool granted() const { return reason == Reason::kMatch; }
};

// An empty field takes every event.
struct EventFilter {
  // A name or id, of the person or the candidate.
  std::string person;
  std::string door;
  std::optional<bool> granted;
  std::optional<Reason> reason;
  // ISO 8601, local unless it names a zone; a day; or an age such as "7d". Both are inclusive.
  std::string since;
  std::string until;
  // Only so many of the newest.
  std::optional<std::size_t> limit;
};

}  // namespace likeness
