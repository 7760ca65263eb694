#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "gallery/local_copy.h"

namespace likeness {

// Keeps doors going while their database is away. A thread of its own follows the gallery into a
// LocalCopy, and delivers their events. Safe on several threads.
class Standby {
 public:
  Standby(GalleryPlace place, std::chrono::duration<double> grace);
  Standby(const Standby&) = delete;
  Standby& operator=(const Standby&) = delete;
  // Tries once more to deliver.
  ~Standby();

  // It reads the database while that answers, and else the copy, until `grace` after the last
  // contact. Then it throws kGalleryUnreachable. It must not outlive this.
  [[nodiscard]] std::unique_ptr<Store> OpenReader(std::optional<GalleryModel> model = {});

  // It is on this machine's disk once this returns.
  void Add(const Event& event);

  // What is wrong, for the operator; empty if nothing is.
  [[nodiscard]] std::string Trouble() const;

 private:
  class Reader;

  [[nodiscard]] bool Covers() const;
  // Notes how a use of the database ended.
  void Report(const Outcome<void>& outcome);
  void Work(const std::stop_token& stop);

  const GalleryPlace place_;
  const std::chrono::duration<double> grace_;
  LocalCopy copy_;
  const std::unique_ptr<Subscription> changes_;
  mutable std::mutex mutex_;
  std::optional<Error> failure_;
  std::atomic<bool> away_ = false;
  std::jthread follower_;
};

}  // namespace likeness
