#include <format>

#include "cli/commands.h"
#include "cli/common.h"

namespace likeness::cli {
namespace {

std::string State(const ModelInfo& pack) {
  if (!pack.problem.empty()) return "unusable: " + pack.problem;
  if (pack.folder.empty())
    return std::format("not installed; run `likeness models get {}`", pack.name);
  std::string place = "installed in " + pack.folder.string();
  if (pack.calibrated) return place;
  return std::format("{}; to let it decide, run `likeness calibrate DIR --model {}`", place,
                     pack.name);
}

void PrintPack(const ModelInfo& pack, Console& console) {
  Json object = {{"name", pack.name},
                 {"installed", !pack.folder.empty()},
                 {"calibrated", pack.calibrated},
                 {"dimensions", pack.dimensions},
                 {"digest", pack.digest},
                 {"folder", pack.folder.empty() ? Json() : Json(pack.folder)},
                 {"summary", pack.summary},
                 {"licences", Json::array()}};
  if (!pack.problem.empty()) object["problem"] = pack.problem;
  Lines lines = {std::format("{}: {}", pack.name, pack.summary), "  " + State(pack)};
  for (const auto& [part, licence, trained_on] : pack.licences) {
    object["licences"].push_back(
        {{"part", part}, {"licence", licence}, {"trained_on", trained_on}});
    lines.push_back(std::format("  {} ({}; training data: {})", part, licence, trained_on));
  }
  console.Print(object, lines);
}

std::array<double, 3> PerChannel(const std::vector<double>& values, std::string_view option) {
  if (values.size() == 1) return {values[0], values[0], values[0]};
  if (values.size() == 3) return {values[0], values[1], values[2]};
  throw Error(ErrorCode::kInvalidArgument,
              std::format("{} has {} values. Give one, or three with commas between.", option,
                          values.size()));
}

}  // namespace

int RunModelsList(const Arguments& /*arguments*/, Console& console) {
  for (const ModelInfo& pack : ModelLibrary().List()) PrintPack(pack, console);
  return kDone;
}

int RunModelsGet(const Arguments& arguments, Console& console) {
  PrintPack(ModelLibrary().Get(arguments.name, arguments.from.value_or(""), console.progress()),
            console);
  return kDone;
}

int RunModelsAdd(const Arguments& arguments, Console& console) {
  const Preprocessing preprocessing = {.bgr = arguments.channels == "bgr",
                                       .scale = arguments.scale,
                                       .mean = PerChannel(arguments.mean, "--mean"),
                                       .deviation = PerChannel(arguments.deviation, "--std")};
  PrintPack(ModelLibrary().Add(arguments.name, arguments.onnx, preprocessing), console);
  return kDone;
}

int RunModelsRemove(const Arguments& arguments, Console& console) {
  ModelLibrary().Remove(arguments.name);
  console.Print({{"name", arguments.name}, {"removed", true}}, {"Removed " + arguments.name});
  return kDone;
}

}  // namespace likeness::cli
