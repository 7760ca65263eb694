#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gate/throttle.h"
#include "likeness/gate.h"
#include "track/tracker.h"

namespace likeness {

// The rules of one door: from frames and badges to decisions. Times are seconds on the clock of its
// camera. For one thread.
class Door {
 public:
  struct Hooks {
    std::function<void(Event)> decide;
    std::function<void(const std::string&)> note;
  };

  // `badges` slows the badges that fail, and may be shared between doors.
  Door(Engine::Parts& engine, const DoorSettings& settings, Store& store, Throttle& badges,
       Hooks hooks);

  void See(const Frame& frame);
  void Present(const std::string& badge, double now);
  // Lets time pass, with or without frames.
  void Wait(double now);
  // Settles all that is open.
  void Finish();
  // Drops all that is open, after an error. Whoever is there starts again.
  void Forget();

  [[nodiscard]] std::vector<Annotation> Annotations() const;

 private:
  // A badge that waits for its face.
  struct Claim {
    int number;
    Person person;
    double expires;
  };

  [[nodiscard]] cv::Rect2f Zone() const;
  [[nodiscard]] Track* ChooseSubject();
  // Whether the track answers to the claim, or to none if there is none. Starts it again if need
  // be.
  bool Arm(Track& track);
  void Attend(Track& track, const Frame& frame);
  [[nodiscard]] Finding Compare(const Rows& features) const;
  void Close(Track& track);
  void EndClaim();
  void Conclude(Track& track, const Verdict& verdict);

  // Why the person may not enter now by that means; empty if they may.
  [[nodiscard]] std::string Objection(const Person& person, Mode means) const;
  [[nodiscard]] double Rate(bool claimed) const;
  void Strike(const char* key);

  Engine::Parts& engine_;
  const DoorSettings& settings_;
  Store& store_;
  Throttle& badge_throttle_;
  Throttle throttle_{Throttle::kForDoors};
  Hooks hooks_;
  Tracker tracker_;

  double now_ = 0;
  cv::Size size_;
  int subject_ = 0;  // A track's number.
  bool settled_ = false;
  std::optional<Claim> claim_;
  int claims_ = 0;
};

}  // namespace likeness
