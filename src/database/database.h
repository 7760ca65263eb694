#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "likeness/error.h"

namespace likeness {

struct Blob {
  std::string_view bytes;
};

// NULL, or a view of a value that someone else holds.
using Value = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

[[nodiscard]] Value ToValue(const auto& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? ToValue(*value) : Value();
  } else if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(value)>>) {
    return static_cast<std::int64_t>(value);
  } else {
    return Value(value);
  }
}

// One row of a result, which lasts until the next.
struct Row {
  template <class T>
  [[nodiscard]] std::optional<T> Maybe(std::size_t column) const {
    const T* value = std::get_if<T>(&values[column]);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  // These give a NULL as 0, or as empty.
  [[nodiscard]] std::int64_t Whole(std::size_t column) const {
    return Maybe<std::int64_t>(column).value_or(0);
  }
  [[nodiscard]] std::string Text(std::size_t column) const {
    return std::string(Maybe<std::string_view>(column).value_or(""));
  }
  [[nodiscard]] std::string_view Bytes(std::size_t column) const {
    return Maybe<Blob>(column).value_or(Blob()).bytes;
  }

  std::span<const Value> values;
};

// A connection to SQLite or PostgreSQL, for one thread at a time. It takes the SQL that both
// understand, with parameters as $1. Faults are thrown as kGalleryUnusable, kGalleryBusy or
// kGalleryUnreachable, in words for the user.
class Database {
 public:
  using Visit = std::function<void(const Row&)>;
  using Work = std::function<void()>;

  virtual ~Database() = default;

  // Its path or address, with no password.
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual bool is_file() const = 0;

  // `visit` must not use the database.
  virtual void Run(const std::string& sql, std::span<const Value> values, const Visit& visit) = 0;
  // Several statements, with no parameters.
  virtual void Script(const std::string& sql) = 0;

  // Runs `work` on one state of the database. It may be run again, from its start.
  virtual void Read(const Work& work) = 0;
  // Runs `work` with every other writer shut out. Once this returns, all of it is on disk; if it
  // throws, none is, unless the error says that it cannot tell. Neither call nests.
  virtual void Write(const Work& work) = 0;

  void Query(const std::string& sql, const Visit& visit, const auto&... values) {
    Run(sql, std::array<Value, sizeof...(values)>{ToValue(values)...}, visit);
  }
  void Execute(const std::string& sql, const auto&... values) { Query(sql, {}, values...); }
  // The first column of the last row.
  [[nodiscard]] std::optional<std::int64_t> Whole(const std::string& sql, const auto&... values) {
    std::optional<std::int64_t> whole;
    Query(sql, [&](const Row& row) { whole = row.Maybe<std::int64_t>(0); }, values...);
    return whole;
  }
};

// How long a writer waits for another, and anyone for a silent server.
using Patience = std::chrono::milliseconds;
inline constexpr Patience kUsualPatience = std::chrono::seconds(30);
// For work on a whole gallery, of which one statement may take long.
inline constexpr Patience kLongPatience = std::chrono::hours(1);

[[nodiscard]] Error NoGallery(const std::string& name);
[[nodiscard]] Error Unusable(const std::string& name, std::string_view why);
[[nodiscard]] Error Damaged(const Database& database);

// Of a file that exists.
[[nodiscard]] std::unique_ptr<Database> OpenSqlite(const std::filesystem::path& file,
                                                   Patience patience);
// An empty one, whose messages give `name`. Threads may read it while one of them writes, and then
// see what is not yet committed.
[[nodiscard]] std::unique_ptr<Database> OpenInMemory(const std::string& name);

// Whether it names a PostgreSQL server, and no file. Throws kInvalidArgument for other addresses.
[[nodiscard]] bool IsPostgres(const std::filesystem::path& gallery);
// A gallery's path, or its address with no password.
[[nodiscard]] std::string PublicName(const std::filesystem::path& gallery);

// Tables are in the schema `likeness`. It connects when it is used, and again after a loss.
[[nodiscard]] std::unique_ptr<Database> OpenPostgres(const std::string& address, Patience patience);

// Hears of each Write to a PostgreSQL database.
class Subscription {
 public:
  virtual ~Subscription() = default;

  // Returns at a write, at Wake, or after `most`. Writes may go unheard while the server is away.
  virtual void Await(std::chrono::milliseconds most) = 0;
  // Safe on any thread.
  virtual void Wake() = 0;
};

[[nodiscard]] std::unique_ptr<Subscription> Subscribe(const std::string& address,
                                                      Patience patience);

}  // namespace likeness
