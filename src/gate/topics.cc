#include "gate/topics.h"

#include <glib.h>
#include <nlohmann/json.hpp>

#include <format>

#include "core/digest.h"

namespace likeness {

Topics::Topics(const std::string& door) {
  g_autofree const char* level = g_uri_escape_string(door.c_str(), " ", TRUE);
  const auto topic = [&](const char* leaf) { return std::format("likeness/{}/{}", level, leaf); };
  decision = topic("decision");
  open = topic("open");
  badge = topic("badge");
  status = topic("status");
  camera = topic("camera");

  const std::string device = std::format("likeness_{:.12}", Fingerprint(door));
  const auto announce = [&](const char* component, const char* entity, nlohmann::json config) {
    config["unique_id"] = std::format("{}_{}", device, entity);
    config["availability_topic"] = status;
    config["device"] = {{"identifiers", {device}}, {"name", door}, {"manufacturer", "Likeness"}};
    config["origin"] = {{"name", "Likeness"}};
    discovery.emplace_back(std::format("homeassistant/{}/{}/{}/config", component, device, entity),
                           config.dump());
  };
  announce("event", "decision",
           {{"name", "Decision"},
            {"state_topic", decision},
            {"event_types", nlohmann::json::array({"granted", "denied"})}});
  announce("binary_sensor", "camera",
           {{"name", "Camera"}, {"state_topic", camera}, {"device_class", "connectivity"}});
}

}  // namespace likeness
