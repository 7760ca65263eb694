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
  // Its place in the log: a later event has a higher one. Set as it is read from there.
  std::int64_t number = 0;
  // UTC, in ISO 8601.
  std::string time;
  std::string door;
  // What was asked for.
  Mode mode = Mode::kFace;
  Reason reason = Reason::kUnknown;
  // One word on a refusal, such as "blurred" or "suspended"; docs/gate.md lists them. For
  // kManual, who opened.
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
  // When the log deletes it, in the form of `time`.
  std::string expires;

  [[nodiscard]] bool granted() const {
    return reason == Reason::kMatch || reason == Reason::kManual;
  }
};

// One change to a gallery. It holds no name or badge, so it is anonymous once its person is
// removed.
struct AuditEntry {
  std::int64_t number = 0;
  // UTC, in ISO 8601.
  std::string time;
  // As Author::Current gave it.
  std::string author;
  // Such as "add_sample"; docs/gallery.md lists them, with their details.
  std::string action;
  std::string detail;
  Event::Subject person;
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
  // Of Event::number. Neither is inclusive.
  std::optional<std::int64_t> after;
  std::optional<std::int64_t> before;
  // Only so many of the newest.
  std::optional<std::size_t> limit;
};

}  // namespace likeness
