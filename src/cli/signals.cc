#include "cli/signals.h"

#include <csignal>
#include <utility>

namespace likeness::cli {

StopOnSignals::StopOnSignals(std::function<void()> stop) : stop_(std::move(stop)) {
  current = this;
  struct sigaction action = {};
  action.sa_handler = [](int) {
    if (const StopOnSignals* listener = current) listener->stop_();
  };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace likeness::cli
