#include "gate/badges.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace likeness {
namespace {

constexpr std::size_t kMostWaiting = 64;
constexpr std::size_t kLongestLine = 256;
// A reader types a number at once. Keys from long before are not part of it.
constexpr std::chrono::seconds kLongestPause(3);

}  // namespace

void BadgeInbox::Put(std::string_view number) {
  if (number.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
  const std::scoped_lock lock(mutex_);
  if (badges_.size() < kMostWaiting) {
    badges_.push_back({std::string(number.substr(0, kLongestLine)), Clock::now()});
  }
}

void BadgeInbox::ReadStdin() {
  pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  if (!reading_ || poll(&input, 1, 0) <= 0) return;
  std::array<char, 2 * kMostWaiting> bytes{};
  const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
  if (Clock::now() - std::exchange(typed_, Clock::now()) > kLongestPause) line_.clear();
  reading_ = count > 0;
  for (const char key : reading_ ? std::string_view(bytes.data(), count) : "\n") {
    if (key == '\n' || key == '\r') {
      Put(std::exchange(line_, {}));
    } else if (line_.size() < kLongestLine) {
      line_ += key;
    }
  }
}

std::vector<BadgeInbox::Badge> BadgeInbox::Take() {
  ReadStdin();
  const std::scoped_lock lock(mutex_);
  return std::exchange(badges_, {});
}

}  // namespace likeness
