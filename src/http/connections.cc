#include "http/connections.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace likeness::http {
namespace {

using namespace std::chrono_literals;
using Serve = std::function<void(Connection&)>;

// With their files, these fit in the usual limit of 1,024 descriptors.
constexpr std::size_t kMostConnections = 512;
// A client that has been silent for less may have its request on the way.
constexpr auto kGrace = 500ms;

// Closing on unread bytes would reset the connection, and the client could lose its answer.
void Linger(Connection& connection) {
  connection.idle = false;
  connection.deadline = Clock::now() + 2s;
  shutdown(connection.socket, SHUT_WR);
  std::array<char, 16'384> unread{};
  while (recv(connection.socket, unread.data(), unread.size(), 0) > 0 &&
         Clock::now() < connection.deadline.load()) {
  }
}

// Sockets are opened, cut and closed on one thread, so none is taken for another.
class Pool {
 public:
  Pool(int listening, const Serve& serve) : listening_(listening), serve_(serve) {}

  [[nodiscard]] bool empty() const { return connections_.empty(); }

  // False if there was no client, or no room for one.
  bool Accept() {
    if (connections_.size() >= kMostConnections) return false;
    const int socket = accept4(listening_, nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) return false;
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const timeval pause = {.tv_sec = Connection::kPatience.count()};
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &pause, sizeof pause);
    Connection& connection = connections_.emplace_back(socket);
    try {
      connection.thread = std::jthread([this, &connection] {
        serve_(connection);
        Linger(connection);
        connection.done = true;
      });
    } catch (const std::system_error&) {
      connection.done = true;
    }
    return true;
  }

  void Sweep(bool stopping) {
    const bool crowded = stopping || connections_.size() >= kMostConnections;
    const Clock::time_point now = Clock::now();
    std::erase_if(connections_, [&](Connection& connection) {
      if (connection.done) {
        close(connection.socket);
        return true;
      }
      const auto early = crowded && connection.idle ? Connection::kPatience - kGrace : 0ms;
      if (now + early > connection.deadline.load()) shutdown(connection.socket, SHUT_RDWR);
      return false;
    });
  }

 private:
  int listening_;
  const Serve& serve_;
  std::list<Connection> connections_;
};

}  // namespace

void Connection::AwaitRequest() {
  deadline = Clock::now() + kPatience;
  idle = true;
}

void Connection::AwaitClient() {
  idle = false;
  deadline = Clock::now() + kPatience;
}

void Connection::Allow(std::size_t bytes) {
  constexpr auto kForEach = 50us;  // 20 kB a second.
  deadline = deadline.load() + (static_cast<std::int64_t>(bytes) * kForEach);
}

void Connection::Hold() {
  idle = false;
  deadline = Clock::time_point::max();
}

void ServeConnections(int listening, const std::atomic<bool>& stop, const Serve& serve) {
  fcntl(listening, F_SETFL, O_NONBLOCK);
  Pool pool(listening, serve);
  while (!stop) {
    pollfd waiting = {.fd = listening, .events = POLLIN};
    if (poll(&waiting, 1, 100) > 0 && !pool.Accept()) std::this_thread::sleep_for(5ms);
    pool.Sweep(false);
  }
  while (pool.Accept()) {
  }
  shutdown(listening, SHUT_RDWR);
  for (; !pool.empty(); std::this_thread::sleep_for(10ms)) pool.Sweep(true);
}

}  // namespace likeness::http
