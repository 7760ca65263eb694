#include "likeness/gate.h"

#include <unistd.h>

#include <csignal>
#include <format>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/pack_watch.h"
#include "cli/signals.h"
#include "wire/events.h"

namespace likeness::cli {
namespace {

int PulseOutputs(const std::vector<DoorSettings>& doors, Console& console) {
  int status = kDone;
  bool any = false;
  for (const DoorSettings& door : doors) {
    for (const auto& [output, error] : TestOutputs(door)) {
      any = true;
      const Json subject = {{"door", door.door}, {"output", output}};
      if (error) {
        console.Fail(*error, subject);
        status = kFailed;
      } else {
        console.Print(subject, {std::format("{}: {} took the test", door.door, output)});
      }
    }
  }
  if (any) return status;
  throw Error(ErrorCode::kInvalidArgument,
              "there is no output to test. Add --on-grant, --webhook or --mqtt.");
}

}  // namespace

int RunGate(const Arguments& arguments, Console& console) {
  const GateConfig config = ReadGateConfig(arguments.config, arguments.door_settings);
  if (arguments.test_output) return PulseOutputs(config.doors, console);
  for (const DoorSettings& door : config.doors) door.Check();

  if (isatty(STDOUT_FILENO) == 0) console.UseJson();
  // Else a gate in a shell's background would be suspended as it looks for badges.
  std::ignore = std::signal(SIGTTIN, SIG_IGN);
  int status = kDone;
  while (true) {
    const Engine engine =
        OpenEngine({.engine = Overridden(config.engine, arguments)}, Needs::kGallery, console);
    Gate gate(
        engine, config.doors,
        {.decision = [&](const Event& event) { console.Print(ToJson(event), {Describe(event)}); },
         .note = [&](const std::string& note) { console.Note(note); },
         .failure =
             [&](const Error& error) {
               console.Fail(error);
               status = kFailed;
             }});
    const StopOnSignals signals([&] { gate.Stop(); });
    const PackWatch pack(engine, config.doors, [&] { gate.Stop(); });
    gate.Run();
    if (!pack.moved()) return status;
    console.Note(PackWatch::kNote);
  }
}

}  // namespace likeness::cli
