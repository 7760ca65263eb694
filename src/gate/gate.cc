#include "likeness/gate.h"

#include <algorithm>
#include <format>
#include <set>
#include <thread>

#include "gate/station.h"

namespace likeness {
namespace {

constexpr std::size_t kMostUnreported = 10'000;

void CheckTogether(std::span<const DoorSettings> doors) {
  const auto refuse = [](const std::string& message) {
    throw Error(ErrorCode::kInvalidArgument, message);
  };
  std::set<std::string> names;
  std::set<std::filesystem::path> films;
  for (const DoorSettings& door : doors) {
    door.Check();
    if (!names.insert(door.door).second)
      refuse(std::format("two doors are called '{}'. Give each its own `door`.", door.door));
    if (!door.annotate.empty() && !films.insert(door.annotate).second)
      refuse("two doors annotate one file. Give each its own.");
  }
  if (std::ranges::count(doors, BadgeInput::kStdin, &DoorSettings::badges) > 1) {
    refuse("only one door can take badges from stdin. Give the others mqtt or none.");
  }
}

}  // namespace

struct Gate::State {
  // Passes a call on to the observer, on the reporter's thread.
  template <class Value>
  std::function<void(const Value&)> Relay(const std::function<void(const Value&)>& call) {
    return [this, &call](const Value& value) {
      reporter->Post([this, &call, value] {
        try {
          if (call && !failure) call(value);
        } catch (...) {
          failure = std::current_exception();
          stop = true;
        }
      });
    };
  }

  GateObserver observer;
  std::atomic<bool> stop = false;
  std::exception_ptr failure;
  std::unique_ptr<Workers> reporter = std::make_unique<Workers>(1, kMostUnreported);
  Throttle badges{Throttle::kForBadges};
  std::vector<std::unique_ptr<Remote>> remotes;
  std::vector<std::unique_ptr<Station>> stations;
};

Gate::Gate(const Engine& engine, std::span<const DoorSettings> doors, GateObserver observer)
    : state_(std::make_unique<State>(std::move(observer))) {
  CheckTogether(doors);
  engine.PrepareToIdentify();
  const auto note = state_->Relay(state_->observer.note);
  if (!std::ranges::all_of(doors, &DoorSettings::remote) &&
      engine.parts().roster.Look([](Store& store) { return store.IsEmpty(); })) {
    note(
        std::format("nobody is enrolled in '{}', so everyone will be refused. Run `likeness "
                    "enroll`; the gate need not be restarted.",
                    engine.options().place().name()));
  }
  for (const DoorSettings& door : doors) {
    const std::string prefix = doors.size() > 1 ? door.door + ": " : "";
    state_->stations.push_back(std::make_unique<Station>(
        engine.parts(), *state_->remotes.emplace_back(std::make_unique<Remote>(door)),
        state_->badges,
        GateObserver{state_->Relay(state_->observer.decision),
                     [=](const std::string& text) { note(prefix + text); },
                     state_->Relay(state_->observer.failure)}));
  }
}

Gate::~Gate() = default;

void Gate::Run() {
  {
    std::vector<std::jthread> threads;
    threads.reserve(state_->stations.size());
    for (std::unique_ptr<Station>& station : state_->stations) {
      threads.emplace_back([&] {
        station->Run(state_->stop);
        station.reset();
      });
    }
  }
  state_->stations.clear();
  state_->reporter.reset();
  if (state_->failure) std::rethrow_exception(state_->failure);
}

void Gate::Stop() { state_->stop = true; }

std::vector<RemoteDoor*> Gate::Remotes() const {
  std::vector<RemoteDoor*> doors;
  for (const auto& remote : state_->remotes) {
    if (remote->settings().remote) doors.push_back(remote.get());
  }
  return doors;
}

}  // namespace likeness
