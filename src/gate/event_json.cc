#include "gate/event_json.h"

#include <cmath>

namespace likeness {

nlohmann::ordered_json ToJson(const Event& event) {
  using Json = nlohmann::ordered_json;
  const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  const auto number = [](const auto& value) { return value ? Json(*value) : Json(); };
  const auto rounded = [](const std::optional<double>& value) {
    return value ? Json(std::round(*value * 1e4) / 1e4) : Json();
  };
  return {{"time", event.time},
          {"frame", number(event.frame)},
          {"decision", event.granted() ? "granted" : "denied"},
          {"person", text(event.person.name)},
          {"reason", ToString(event.reason)},
          {"detail", text(event.detail)},
          {"door", event.door},
          {"mode", ToString(event.mode)},
          {"score", rounded(event.score)},
          {"threshold", rounded(event.threshold)},
          {"false_accept_rate", number(event.false_accept_rate)},
          {"quality", rounded(event.quality)},
          {"liveness", rounded(event.liveness)},
          {"id", text(event.person.id)},
          {"event", event.id}};
}

}  // namespace likeness
