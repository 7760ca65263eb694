#include "gate/output.h"

#include <format>

#include "core/calendar.h"
#include "core/digest.h"
#include "wire/events.h"

namespace likeness {
namespace {

// Later than this, the door would open for whoever stands there next.
constexpr std::chrono::seconds kGrantLife(2);
constexpr std::chrono::seconds kRefusalLife(5);

constexpr std::string_view kTestIt = "Check it with `likeness gate --test-output`.";
constexpr std::string_view kCheckIt = "Check its settings, and that it works by itself.";

constexpr int kAtOnce = 4;
constexpr std::size_t kMostUnsent = 64;

std::vector<std::unique_ptr<Output>> OpenAll(const DoorSettings& door, BadgeInbox* inbox,
                                             const Note& note, bool test) {
  std::vector<std::unique_ptr<Output>> outputs;
  if (!door.on_grant.empty()) outputs.push_back(OpenCommand(door.on_grant, true));
  if (!door.on_refusal.empty()) outputs.push_back(OpenCommand(door.on_refusal, false));
  if (!door.webhook.empty()) outputs.push_back(OpenWebhook(door));
  if (!door.mqtt.empty()) outputs.push_back(OpenMqtt(door, inbox, note, test));
  return outputs;
}

std::optional<Error> Try(Output& output, const Message& message, std::string_view next_step) {
  try {
    std::ignore = message.TimeLeft();
    output.Deliver(message);
    return std::nullopt;
  } catch (const std::exception& failure) {
    return Error(ErrorCode::kOutputFailed,
                 std::format("{} failed on a {}: {}. {}", output.name(),
                             message.granted ? "grant" : "refusal", failure.what(), next_step));
  }
}

}  // namespace

Message::Message(const Event& event, Clock::time_point cause, bool test)
    : granted(event.granted()),
      deadline(cause + (granted ? kGrantLife : kRefusalLife)),
      fields(ToJson(event)) {
  fields["expires"] = IsoTime(std::chrono::system_clock::now() + (deadline - Clock::now()));
  fields["test"] = test;
}

std::chrono::milliseconds Message::TimeLeft() const {
  const auto left = std::chrono::floor<std::chrono::milliseconds>(deadline - Clock::now());
  if (left.count() <= 0) throw Error(ErrorCode::kOutputFailed, "it was too late, and was dropped");
  return left;
}

Outputs::Outputs(const DoorSettings& door, BadgeInbox& inbox, Note note) : note_(std::move(note)) {
  for (auto& output :
       OpenAll(door, door.badges == BadgeInput::kMqtt ? &inbox : nullptr, note_, false)) {
    channels_.push_back({std::move(output), std::make_unique<Workers>(kAtOnce, kMostUnsent)});
  }
}

void Outputs::Send(const Message& message) {
  for (const auto& [output, workers] : channels_) {
    const auto deliver = [this, message, &target = *output] {
      if (const std::optional<Error> error = Try(target, message, kTestIt)) note_(error->what());
    };
    if (output->Takes(message.granted) && !workers->Post(deliver)) {
      note_(output->name() + " cannot keep up, and missed a decision.");
    }
  }
}

void Outputs::ShowCamera(bool up) {
  for (const Channel& channel : channels_) channel.output->ShowCamera(up);
}

std::vector<OutputTest> TestOutputs(const DoorSettings& door) {
  std::vector<OutputTest> tests;
  for (const auto& output : OpenAll(door, nullptr, [](const std::string&) {}, true)) {
    const Event event = {.id = RandomId(),
                         .time = IsoTime(std::chrono::system_clock::now()),
                         .door = door.door,
                         .mode = door.mode,
                         .reason = output->Takes(true) ? Reason::kMatch : Reason::kUnknown};
    tests.push_back({output->name(), Try(*output, Message(event, Clock::now(), true), kCheckIt)});
  }
  return tests;
}

}  // namespace likeness
