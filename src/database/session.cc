#include "database/session.h"

#include <glib.h>
#include <poll.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <format>
#include <vector>

#include "core/names.h"
#include "core/pattern.h"

namespace likeness {
namespace {

// PostgreSQL's numbers for its types.
constexpr Oid kBytea = 17;
constexpr Oid kInt8 = 20;
constexpr Oid kInt4 = 23;
constexpr Oid kText = 25;
constexpr Oid kFloat8 = 701;

constexpr int kBinary = 1;
constexpr int kRowsAtOnce = 256;

// A plan is kept as its tables grow, so it must go by their indexes from the start.
constexpr const char* kSessionSettings =
    "SET search_path = likeness; SET enable_seqscan = off; SET jit = off; "
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off'";

std::string BigEndian(auto number) {
  const auto bytes =
      std::bit_cast<std::array<char, 8>>(std::byteswap(std::bit_cast<std::int64_t>(number)));
  return {bytes.begin(), bytes.end()};
}

template <class Whole>
Whole FromBigEndian(const char* bytes) {
  Whole whole = 0;
  std::memcpy(&whole, bytes, sizeof whole);
  return std::byteswap(whole);
}

struct Parameters {
  explicit Parameters(std::span<const Value> values) {
    encoded.reserve(values.size());
    for (const Value& value : values) {
      if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        Add(kInt8, encoded.emplace_back(BigEndian(*whole)));
      } else if (const auto* real = std::get_if<double>(&value)) {
        Add(kFloat8, encoded.emplace_back(BigEndian(*real)));
      } else if (const auto* text = std::get_if<std::string_view>(&value)) {
        // The server refuses a NUL or bad UTF-8, as a caller's id may have. It then matches
        // nothing.
        g_autofree const char* valid =
            g_utf8_make_valid(text->empty() ? "" : text->data(), std::ssize(*text));
        Add(kText, encoded.emplace_back(valid));
      } else if (const auto* blob = std::get_if<Blob>(&value)) {
        Add(kBytea, blob->bytes.empty() ? "" : blob->bytes);
      } else {
        Add(0, {});
      }
    }
  }

  void Add(Oid type, std::string_view bytes) {
    types.push_back(type);
    starts.push_back(bytes.data());
    sizes.push_back(static_cast<int>(bytes.size()));
  }

  std::vector<std::string> encoded;
  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> sizes;
};

Value CellOf(const PGresult* result, int row, int column) {
  if (PQgetisnull(result, row, column) != 0) return {};
  const std::string_view bytes(PQgetvalue(result, row, column), PQgetlength(result, row, column));
  switch (PQftype(result, column)) {
    case kInt8:
      return FromBigEndian<std::int64_t>(bytes.data());
    case kInt4:
      return std::int64_t{FromBigEndian<std::int32_t>(bytes.data())};
    case kFloat8:
      return std::bit_cast<double>(FromBigEndian<std::int64_t>(bytes.data()));
    case kBytea:
      return Blob{bytes};
    default:
      return bytes;
  }
}

std::string FirstLine(std::string_view message) {
  return Trimmed(message.substr(0, message.find('\n')));
}

Error Unreachable(const std::string& name, const std::string& why) {
  return {
      ErrorCode::kGalleryUnreachable,
      std::format(
          "cannot reach the gallery '{}': {}. Check that the database runs, and the network to it.",
          name, why)};
}

}  // namespace

Session::Session(const std::string& address, Patience patience) : name_(PublicName(address)) {
  const std::string seconds = std::to_string(
      std::clamp<std::int64_t>(std::chrono::ceil<std::chrono::seconds>(patience).count(), 1, 10));
  // The address overrides what stands before it.
  const auto names =
      std::to_array<const char*>({"connect_timeout", "fallback_application_name", "keepalives_idle",
                                  "dbname", "client_encoding", nullptr});
  const auto values = std::to_array<const char*>(
      {seconds.c_str(), "likeness", "30", address.c_str(), "UTF8", nullptr});
  // A server that answers a ping may only just have started, so it gets a second try.
  for (int tries = 1;; ++tries) {
    connection_.reset(PQconnectdbParams(names.data(), values.data(), 1));
    if (PQstatus(connection_.get()) == CONNECTION_OK) break;
    const std::string why = FirstLine(PQerrorMessage(connection_.get()));
    if (!Match(".*(timeout|too many|connection slots).*", why).empty() ||
        PQpingParams(names.data(), values.data(), 1) != PQPING_OK)
      throw Unreachable(name_, why);
    if (tries == 2)
      throw Unusable(name_, why +
                                ". Check the user, the password, and that the database exists; "
                                "`createdb` makes one.");
  }
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  PQsetnonblocking(connection_.get(), 1);
  Script(kSessionSettings, patience);
}

void Session::Lose(const std::string& why) {
  connection_.reset();
  throw Unreachable(name_, why);
}

Error Session::Explain(const PGresult* result) const {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* words = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string why = FirstLine(words != nullptr ? words : PQresultErrorMessage(result));
  // Lost, shutting down, or no longer the primary.
  if (state == nullptr || !Match("08...|57P..|25006|25P03", state).empty())
    return Unreachable(name_, why);
  if (state == std::string_view("55P03")) {
    return {ErrorCode::kGalleryBusy,
            std::format("another program is changing the gallery '{}'. Try again.", name_)};
  }
  if (state == std::string_view("42P01")) return NoGallery(name_);
  return Unusable(name_, why + ". Check the user's rights, the free space, and the server's log.");
}

void Session::Wait(int events, Patience patience) {
  pollfd watched = {.fd = socket(), .events = static_cast<std::int16_t>(events)};
  const int ready = poll(&watched, 1, static_cast<int>(patience.count()));
  if (ready == 0)
    Lose(std::format("it was silent for {:g} s", std::chrono::duration<double>(patience).count()));
  if (PQconsumeInput(connection_.get()) == 0) Lose("the connection was closed");
}

void Session::Finish(int sent, const Database::Visit& visit, Patience patience) {
  if (sent == 0) Lose("the connection was closed");
  PGconn* connection = connection_.get();
  if (visit) PQsetChunkedRowsMode(connection, kRowsAtOnce);
  while (PQflush(connection) == 1) Wait(POLLIN | POLLOUT, patience);
  std::optional<Error> failure;
  while (true) {
    while (PQisBusy(connection) != 0) Wait(POLLIN, patience);
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection), PQclear);
    if (!result) break;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR && !failure)
      failure = Explain(result.get());
    std::vector<Value> cells(PQnfields(result.get()));
    for (int row = 0; visit && row < PQntuples(result.get()); ++row) {
      for (int column = 0; Value& cell : cells) cell = CellOf(result.get(), row, column++);
      visit({cells});
    }
  }
  if (!failure) return;
  if (failure->code() == ErrorCode::kGalleryUnreachable) connection_.reset();
  throw *failure;
}

void Session::Run(const std::string& sql, std::span<const Value> values,
                  const Database::Visit& visit, Patience patience) {
  const Parameters parameters(values);
  const int count = static_cast<int>(values.size());
  const std::string key = std::format("{}{}", parameters.types, sql);
  if (!prepared_.contains(key)) {
    const std::string name = std::format("likeness_{}", prepared_.size());
    Finish(
        PQsendPrepare(connection_.get(), name.c_str(), sql.c_str(), count, parameters.types.data()),
        {}, patience);
    prepared_[key] = name;
  }
  const std::vector<int> formats(count, kBinary);
  Finish(PQsendQueryPrepared(connection_.get(), prepared_[key].c_str(), count,
                             parameters.starts.data(), parameters.sizes.data(), formats.data(),
                             kBinary),
         visit, patience);
}

void Session::Script(const std::string& sql, Patience patience) {
  Finish(PQsendQuery(connection_.get(), sql.c_str()), {}, patience);
}

bool Session::Rest(Patience patience) {
  const PGTransactionStatusType status = PQtransactionStatus(connection_.get());
  if (status != PQTRANS_INTRANS && status != PQTRANS_INERROR) return status == PQTRANS_IDLE;
  return Attempt([&] { Script("ROLLBACK", patience); }).has_value();
}

bool Session::HasNews() const {
  pollfd watched = {.fd = socket(), .events = POLLIN};
  return poll(&watched, 1, 0) != 0;
}

bool Session::Drain() {
  if (PQconsumeInput(connection_.get()) == 0) return false;
  while (PGnotify* notification = PQnotifies(connection_.get())) PQfreemem(notification);
  return true;
}

}  // namespace likeness
