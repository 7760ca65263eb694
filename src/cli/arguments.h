#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "likeness/engine.h"

namespace likeness::cli {

// Exit statuses.
inline constexpr int kDone = 0;
inline constexpr int kNoMatch = 1;
inline constexpr int kFailed = 2;

// All that a command line can say. Each command reads its own part.
struct Arguments {
  EngineOptions engine;
  bool json = false;

  std::vector<std::string> photos;
  std::string name;
  std::string new_name;
  std::optional<std::string> person;
  std::optional<std::string> from;
  std::vector<int> faces;
  bool force = false;
  bool main_face = false;
  std::string output_folder;

  std::string pairs;
  std::string folder;

  std::string onnx;
  std::string channels = "rgb";
  double scale = 1;
  std::vector<double> mean;
  std::vector<double> deviation;
};

class Console;

// Returns the exit status.
using Command = std::function<int(const Arguments&, Console&)>;

// Fills `arguments` and returns the command to run, which for --help only prints. Throws
// kInvalidArgument.
[[nodiscard]] Command Parse(int argc, const char* const* argv, Arguments& arguments);

}  // namespace likeness::cli
