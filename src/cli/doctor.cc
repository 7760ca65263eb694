#include "likeness/doctor.h"

#include <array>
#include <format>

#include "cli/commands.h"
#include "cli/common.h"

namespace likeness::cli {

int RunDoctor(const Arguments& arguments, Console& console) {
  const GateConfig config = ReadGateConfig(arguments.config);
  std::vector<std::string> cameras;
  for (const DoorSettings& door : config.doors) {
    if (!door.camera.empty()) cameras.push_back(door.camera);
  }
  if (arguments.camera) cameras = {*arguments.camera};
  int status = kDone;
  Diagnose(Overridden(config.engine, arguments), cameras, [&](const Diagnosis& found) {
    constexpr std::array kStatuses = {"ok", "note", "failed"};
    const char* word = kStatuses.at(std::to_underlying(found.status));
    console.Print({{"check", found.check}, {"status", word}, {"message", found.message}},
                  {std::format("{:<7}{:<10}{}", word, found.check, found.message)});
    if (found.status == Diagnosis::Status::kFailed) status = kFailed;
  });
  return status;
}

}  // namespace likeness::cli
