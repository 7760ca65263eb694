#include "cli/pack_watch.h"

#include <algorithm>
#include <condition_variable>

#include "video/source.h"

namespace likeness::cli {

PackWatch::PackWatch(const Engine& engine, std::span<const DoorSettings> doors,
                     std::function<void()> stop) {
  if (!std::ranges::all_of(doors, [](const DoorSettings& door) {
        return door.camera.empty() || IsLive(door.camera);
      }))
    return;
  watcher_ = std::jthread([this, &engine, stop = std::move(stop)](const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!std::condition_variable_any().wait_for(lock, ended, std::chrono::seconds(1),
                                                   [&] { return ended.stop_requested(); })) {
      moved_ = Attempt([&] { return engine.IsOutdated(); }).value_or(false);
      if (!moved_) continue;
      stop();
      return;
    }
  });
}

}  // namespace likeness::cli
