#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

#include "http/message.h"

namespace likeness::http {

struct ListenerOptions {
  std::string host;
  // 0 for any that is free.
  int port = 0;
  // PEM files; both or neither.
  std::filesystem::path certificate;
  std::filesystem::path private_key;
  // No handler reads more.
  std::size_t most_bytes = 0;
};

// Carries HTTP/1.1, with or without TLS, and knows no route.
class Listener {
 public:
  // It is called before the body is read, on several threads, and must not throw.
  using Handler = std::function<Reply(const Request&)>;

  // Takes the port. Throws kInvalidArgument or kIo.
  Listener(const ListenerOptions& options, Handler handler);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  [[nodiscard]] int port() const;
  [[nodiscard]] bool on_loopback() const;

  // Returns once `stop` is set and every request that had begun is answered.
  void Run(const std::atomic<bool>& stop);

 private:
  class Protocol;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace likeness::http
