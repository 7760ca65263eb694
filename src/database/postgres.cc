#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <format>
#include <mutex>
#include <vector>

#include "core/deferred.h"
#include "core/pattern.h"
#include "database/session.h"

namespace likeness {
namespace {

// Connections that the process keeps between uses, since making one costs as much as a search.
class Pool {
 public:
  std::unique_ptr<Session> Take(const std::string& address, Patience patience) {
    {
      const std::scoped_lock lock(mutex_);
      for (auto& idle = idle_[{getpid(), address}]; !idle.empty();) {
        std::unique_ptr<Session> session = std::move(idle.back());
        idle.pop_back();
        if (!session->HasNews()) return session;
      }
    }
    return std::make_unique<Session>(address, patience);
  }

  // Where one was lost, the others are likely to be silent too.
  void Return(const std::string& address, std::unique_ptr<Session> session, Patience patience) {
    constexpr std::size_t kMostIdle = 8;
    const bool fit = session->Rest(patience);
    const std::scoped_lock lock(mutex_);
    auto& idle = idle_[{getpid(), address}];
    if (session->socket() < 0) idle.clear();
    if (fit && idle.size() < kMostIdle) idle.push_back(std::move(session));
  }

  // It is never destroyed, since a forked child must not close its parent's connections either.
  static Pool& OfProcess() {
    static Pool* const kPool = new Pool;
    return *kPool;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<pid_t, std::string>, std::vector<std::unique_ptr<Session>>> idle_;
};

class Postgres final : public Database {
 public:
  Postgres(const std::string& address, Patience patience)
      : address_(address), name_(PublicName(address)), patience_(patience) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] bool is_file() const override { return false; }

  void Run(const std::string& sql, std::span<const Value> values, const Visit& visit) override {
    Connected([&] { session_->Run(sql, values, visit, patience_); });
  }

  void Script(const std::string& sql) override {
    Connected([&] { session_->Script(sql, patience_); });
  }

  void Read(const Work& work) override {
    Connected([&] {
      Script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
      work();
      Script("COMMIT");
    });
  }

  // One lock for all writers puts revisions and event numbers in the order of their commits. A
  // writer that hangs loses it after a minute.
  void Write(const Work& work) override {
    const Patience wait = std::min(patience_, kUsualPatience);
    Connected([&] {
      session_->Script(
          std::format("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {}; "
                      "SET LOCAL idle_in_transaction_session_timeout = '1min'; "
                      "SELECT pg_advisory_xact_lock(hashtext('likeness'))",
                      wait.count()),
          2 * wait);
      work();
      try {
        Script("NOTIFY likeness; COMMIT");
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kGalleryUnreachable) throw;
        throw Error(error.code(),
                    std::format("{} The change may or may not be stored; it is safe to repeat.",
                                error.what()));
      }
    });
  }

 private:
  void Connected(const Work& work) {
    if (session_) {
      work();
      return;
    }
    session_ = Pool::OfProcess().Take(address_, patience_);
    const Deferred release(
        [&] { Pool::OfProcess().Return(address_, std::move(session_), patience_); });
    work();
  }

  std::string address_;
  std::string name_;
  Patience patience_;
  std::unique_ptr<Session> session_;
};

class Listener final : public Subscription {
 public:
  Listener(std::string address, Patience patience)
      : address_(std::move(address)), patience_(patience) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override { close(alarm_); }

  void Await(std::chrono::milliseconds most) override {
    if (!session_) session_ = Attempt([&] { return Listen(); }).value_or(nullptr);
    std::array<pollfd, 2> watched = {
        {{alarm_, POLLIN}, {session_ ? session_->socket() : -1, POLLIN}}};
    poll(watched.data(), watched.size(), static_cast<int>(most.count()));
    eventfd_t wakes = 0;
    eventfd_read(alarm_, &wakes);
    if (session_ && !session_->Drain()) session_.reset();
  }

  void Wake() override { eventfd_write(alarm_, 1); }

 private:
  [[nodiscard]] std::unique_ptr<Session> Listen() const {
    auto session = std::make_unique<Session>(address_, patience_);
    session->Script("LISTEN likeness", patience_);
    return session;
  }

  std::string address_;
  Patience patience_;
  int alarm_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  std::unique_ptr<Session> session_;
};

}  // namespace

// A path that has passed through some tools has lost its second slash.
bool IsPostgres(const std::filesystem::path& gallery) {
  const std::string& text = gallery.native();
  if (text.starts_with("postgresql://") || text.starts_with("postgres://")) return true;
  if (!text.contains("://") && !text.starts_with("postgresql:/") && !text.starts_with("postgres:/"))
    return false;
  throw Error(
      ErrorCode::kInvalidArgument,
      "a gallery is a file, or an address that begins with postgresql://. Give one of those.");
}

std::string PublicName(const std::filesystem::path& gallery) {
  if (!IsPostgres(gallery)) return gallery;
  // With an @ anywhere else, libpq would take part of the password for the host, and print it.
  using Options = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;
  const bool plain = !Match(R"(\w+://(?:[^/@]*@)?[^@]*)", gallery).empty();
  const Options options(plain ? PQconninfoParse(gallery.c_str(), nullptr) : nullptr,
                        PQconninfoFree);
  if (!options) {
    throw Error(ErrorCode::kInvalidArgument,
                "the gallery's address is not valid. Write it as "
                "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "with %40 for an @ and %2F for a / in the password.");
  }
  std::map<std::string, std::string> parts;
  const Options defaults(PQconndefaults(), PQconninfoFree);
  for (const PQconninfoOption* option : {defaults.get(), options.get()}) {
    for (; option != nullptr && option->keyword != nullptr; ++option) {
      if (option->val != nullptr) parts[option->keyword] = option->val;
    }
  }
  return std::format("postgresql://{}{}:{}/{}", parts["service"],
                     parts["host"].empty() ? parts["hostaddr"] : parts["host"], parts["port"],
                     parts["dbname"].empty() ? parts["user"] : parts["dbname"]);
}

std::unique_ptr<Database> OpenPostgres(const std::string& address, Patience patience) {
  return std::make_unique<Postgres>(address, patience);
}

std::unique_ptr<Subscription> Subscribe(const std::string& address, Patience patience) {
  return std::make_unique<Listener>(address, patience);
}

}  // namespace likeness
