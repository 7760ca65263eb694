#include "gate/station.h"

#include <format>
#include <thread>

#include "core/calendar.h"
#include "core/digest.h"

namespace likeness {
namespace {

using namespace std::chrono_literals;

// A decision that waited longer for the log would be too late to open the door.
constexpr auto kLogPatience = 1s;

}  // namespace

Station::Station(Engine::Parts& engine, Remote& remote, Throttle& live_badges,
                 GateObserver observer)
    : remote_(remote),
      settings_(remote.settings()),
      observer_(std::move(observer)),
      live_(settings_.camera.empty() || IsLive(settings_.camera)),
      standby_(engine.standby.get()),
      store_(standby_ != nullptr ? standby_->OpenReader()
                                 : OpenStore(engine.options.place(), kLogPatience)),
      door_(engine, settings_, *store_, live_ ? live_badges : own_badges_,
            {[this](Event event) { Decide(std::move(event)); }, observer_.note}),
      outputs_(settings_, remote.inbox(), observer_.note) {
  if (settings_.takes_frames()) source_ = remote.frames();
  if (!settings_.camera.empty()) {
    source_ =
        OpenSource(settings_.camera, settings_.fps, [this](bool up, const std::string& report) {
          outputs_.ShowCamera(up);
          observer_.note(report);
        });
  }
  if (source_ && !settings_.annotate.empty()) film_.emplace(settings_.annotate, settings_.camera);
}

// What is not in the log does not open the door.
Event Station::Decide(Event event) {
  event.id = RandomId();
  const auto now = std::chrono::system_clock::now();
  event.time = IsoTime(now);
  event.expires = IsoTime(now + std::chrono::days(settings_.keep_days));
  event.door = settings_.door;
  const Message message(event, event.granted() ? cause_ : Clock::now());
  if (event.granted() && Clock::now() >= message.deadline) {
    event.reason = Reason::kNotAllowed;
    event.detail = "too_late";
    return Decide(std::move(event));
  }
  if (standby_ != nullptr) {
    standby_->Add(event);
  } else {
    store_->events().Add(event);
  }
  outputs_.Send(message);
  observer_.decision(event);
  return event;
}

void Station::Report(const std::exception& failure) {
  const Error error = Error::From(failure);
  if (!failures_.Repeats(error.what())) observer_.failure(error);
}

void Station::Guard(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    door_.Forget();
    Report(failure);
    if (Error::From(failure).code() == ErrorCode::kGalleryUnreachable) RefuseOffline();
  }
}

// A face that stays in view would else be refused at every look.
void Station::RefuseOffline() {
  if (standby_ == nullptr || Clock::now() < next_offline_refusal_) return;
  next_offline_refusal_ = Clock::now() + 5s;
  const auto refused = Attempt([&] {
    return Decide({.mode = settings_.mode, .reason = Reason::kNotAllowed, .detail = "offline"});
  });
  if (!refused) Report(refused.error());
}

// A remote door goes on, for badges and openings.
void Station::EndRecording() {
  Guard([&] { door_.Finish(); });
  source_.reset();
  film_.reset();
  live_ = true;
  epoch_ = LiveSeconds() - now_;
  observer_.note("the recording has ended.");
}

void Station::TakeRequests() {
  for (const auto& [number, arrived] : remote_.inbox().Take()) {
    cause_ = arrived;
    next_offline_refusal_ = {};
    Guard([&] { door_.Present(number, live_ ? LiveSeconds(arrived) - epoch_ : now_); });
  }
  for (Remote::Opening& opening : remote_.TakeOpenings()) {
    cause_ = opening.asked;
    opening.answer.set_value(Attempt([&] {
      return Decide({.mode = settings_.mode, .reason = Reason::kManual, .detail = opening.by});
    }));
  }
}

bool Station::Step() {
  std::optional<Frame> frame;
  if (source_) {
    try {
      frame = source_->Next();
      if (!frame && !live_ && !settings_.remote) return false;
      if (!frame && !live_) EndRecording();
    } catch (const std::exception& failure) {
      Report(failure);
    }
  } else {
    std::this_thread::sleep_for(20ms);
  }
  if (frame || live_) now_ = frame ? frame->moment.seconds : LiveSeconds() - epoch_;

  Guard([&] { door_.Wait(now_); });
  TakeRequests();
  if (frame) {
    cause_ = frame->arrived;
    frames_ = frame->moment.frame + 1;
    ++frames_seen_;
    if (settings_.remote) remote_.Saw(*frame);
    Guard([&] { door_.See(*frame); });
    try {
      if (film_) film_->Add(*frame, door_.Annotations());
    } catch (const std::exception& failure) {
      film_.reset();
      Report(failure);
    }
  }
  return source_ || settings_.remote || remote_.inbox().reading() ||
         settings_.badges == BadgeInput::kMqtt;
}

void Station::Tend() {
  if (standby_ != nullptr) {
    const std::string trouble = standby_->Trouble();
    if (std::exchange(trouble_, trouble) != trouble)
      observer_.note(trouble.empty() ? "the database is back." : trouble);
  } else if (Clock::now() >= next_expiry_) {
    next_expiry_ = Clock::now() + 10min;
    Guard([&] { store_->events().Expire(); });
  }
}

void Station::Run(const std::atomic<bool>& stop) {
  do {
    Tend();
  } while (!stop && Step());
  Guard([&] { door_.Finish(); });
  if (IsLive(settings_.camera))
    observer_.note(std::format("stopped, having worked on {} of the camera's {} frames.",
                               frames_seen_, frames_));
}

}  // namespace likeness
