#include "wire/events.h"

#include "core/csv.h"

namespace likeness {
namespace {

// The names of the event's fields, or their values.
std::string CsvLine(const Event& event, bool names) {
  const Json object = LoggedJson(event);
  std::string line;
  for (const auto& [name, value] : object.items()) {
    if (names) {
      line += name;
    } else if (!value.is_null()) {
      line += value.is_string() ? CsvText(value.get<std::string>()) : value.dump();
    }
    line += ',';
  }
  line.pop_back();
  return line;
}

}  // namespace

Json ToJson(const Event& event) {
  const auto rounded = [](const std::optional<double>& value) {
    return value ? Json(Rounded(*value, 4)) : Json();
  };
  return {{"time", event.time},
          {"frame", NumberOrNull(event.frame)},
          {"decision", event.granted() ? "granted" : "denied"},
          {"person", TextOrNull(event.person.name)},
          {"reason", ToString(event.reason)},
          {"detail", TextOrNull(event.detail)},
          {"door", event.door},
          {"mode", ToString(event.mode)},
          {"score", rounded(event.score)},
          {"threshold", rounded(event.threshold)},
          {"false_accept_rate", NumberOrNull(event.false_accept_rate)},
          {"quality", rounded(event.quality)},
          {"liveness", rounded(event.liveness)},
          {"id", TextOrNull(event.person.id)},
          {"event", event.id}};
}

Json LoggedJson(const Event& event) {
  Json object = ToJson(event);
  object["candidate"] = TextOrNull(event.candidate.name);
  object["candidate_id"] = TextOrNull(event.candidate.id);
  return object;
}

// The mark tells Excel that this is UTF-8.
std::string EventsCsvHeader() { return "\xEF\xBB\xBF" + CsvLine({}, true); }

std::string ToCsv(const Event& event) { return CsvLine(event, false); }

Json ToJson(const AuditEntry& entry) {
  return {{"number", entry.number},
          {"time", entry.time},
          {"author", entry.author},
          {"action", entry.action},
          {"detail", TextOrNull(entry.detail)},
          {"person", TextOrNull(entry.person.name)},
          {"id", TextOrNull(entry.person.id)}};
}

}  // namespace likeness
