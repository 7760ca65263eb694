#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "likeness/dataset.h"
#include "likeness/engine.h"
#include "likeness/keys.h"
#include "likeness/server.h"
#include "likeness/staff.h"
#include "likeness/train.h"

namespace likeness::cli {

// Exit statuses.
inline constexpr int kDone = 0;
inline constexpr int kNoMatch = 1;
inline constexpr int kFailed = 2;

// All that a command line can say. Each command reads its own part.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, in order of command.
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
  bool liveness = false;
  std::string output_folder;
  std::optional<std::string> known;

  std::optional<std::string> camera;
  std::optional<std::string> staff_list;
  StaffOptions staff;
  AccessChange access;

  std::string config;
  std::map<std::string, std::string> door_settings;
  bool test_output = false;
  EventFilter filter;
  bool csv = false;

  ServerOptions server;
  bool routes = false;
  Key key;

  std::string source;
  DatasetOptions dataset;
  std::optional<Metric> metric;
  std::optional<float> threshold;
  std::size_t samples = 1;
  std::string report;
  bool no_cache = false;
  bool dry_run = false;
  bool reset = false;

  std::string file;
  bool replace = false;
  bool yes = false;
  bool keep_crops = true;
  bool drop_unusable = false;
  GalleryKey new_key;

  TrainingRecipe recipe;
  MetricRecipe metric_recipe;
  bool resume = false;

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
