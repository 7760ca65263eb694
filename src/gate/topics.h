#pragma once

#include <string>
#include <utility>
#include <vector>

namespace likeness {

// A door's MQTT topics.
struct Topics {
  explicit Topics(const std::string& door);

  std::string decision;
  std::string open;
  std::string badge;
  std::string status;
  std::string camera;
  // The topics and payloads by which Home Assistant finds the door.
  std::vector<std::pair<std::string, std::string>> discovery;
};

}  // namespace likeness
