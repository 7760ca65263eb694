#include <format>
#include <ranges>
#include <vector>

#include "core/calendar.h"
#include "gallery/sqlite_file.h"

namespace likeness {
namespace {

// A reader that is slow, such as a pager, must not hold the journal open, so it gets batches.
constexpr std::size_t kBatch = 500;

constexpr const char* kSelectEvents =
    "SELECT *, (SELECT name FROM people WHERE id = person) AS person_name, "
    "(SELECT name FROM people WHERE id = candidate) AS candidate_name, "
    "(SELECT crop FROM event_faces WHERE event = number) AS crop FROM events WHERE ";

constexpr const char* kFilter = R"sql(
  (?1 = '' OR ?1 IN (person, candidate)) AND (?2 = '' OR door = ?2)
  AND (?3 IS NULL OR (reason IN ('match', 'manual')) = ?3) AND (?4 = '' OR reason = ?4)
  AND time >= ?5 AND (?6 = '' OR time <= ?6) AND number > ?7 AND number < ?8)sql";

// The same people by the indexes of format 2.
constexpr const char* kOfPerson = R"sql(
  AND number IN (SELECT number FROM events WHERE person = ?1 AND person != '' AND number > ?7
    UNION ALL SELECT number FROM events WHERE candidate = ?1 AND candidate != '' AND number > ?7))sql";

Event ToEvent(Row row) {
  const auto text = [&](const char* column) { return row.getColumn(column).getString(); };
  const auto number = [&](const char* column) {
    return row.isColumnNull(column) ? std::nullopt
                                    : std::optional(row.getColumn(column).getDouble());
  };
  return {.id = text("id"),
          .number = row.getColumn("number"),
          .time = text("time"),
          .door = text("door"),
          .mode = ParseMode(text("mode")),
          .reason = ParseReason(text("reason")),
          .detail = text("detail"),
          .person = {text("person"), text("person_name")},
          .candidate = {text("candidate"), text("candidate_name")},
          .frame = number("frame"),
          .score = number("score"),
          .threshold = number("threshold"),
          .false_accept_rate = number("false_accept_rate"),
          .quality = number("quality"),
          .liveness = number("liveness"),
          .crop = text("crop")};
}

class SqliteEventLog final : public EventLog {
 public:
  explicit SqliteEventLog(SqliteFile& file) : file_(file) {}

  void Add(const Event& event, std::chrono::days kept) override {
    file_.Transact([&] {
      // A number is over 1,000 times its event's second. So numbers keep rising after every
      // earlier event has expired, and a time tells where to begin reading.
      file_.Execute(
          "INSERT INTO events (id, time, expires, door, mode, reason, detail, person, candidate, "
          "frame, score, threshold, false_accept_rate, quality, liveness, number) "
          "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
          "max(ifnull((SELECT max(number) FROM events), 0), ifnull(unixepoch(?2), 0) * 1000) + 1)",
          event.id, event.time, IsoTime(std::chrono::system_clock::now() + kept), event.door,
          std::string(ToString(event.mode)), std::string(ToString(event.reason)), event.detail,
          event.person.id, event.candidate.id, event.frame, event.score, event.threshold,
          event.false_accept_rate, event.quality, event.liveness);
      if (event.crop.empty()) return;
      file_.Execute(
          "INSERT INTO event_faces (event, person, crop) "
          "VALUES (last_insert_rowid(), nullif(?, ''), ?)",
          event.person.id.empty() ? event.candidate.id : event.person.id,
          Blob(std::as_bytes(std::span(event.crop))));
    });
  }

  void Read(const EventFilter& filter, const std::function<void(const Event&)>& visit) override {
    std::int64_t last = filter.after.value_or(0);
    // The events of format 1 are numbered from 1.
    file_.Query(
        "SELECT unixepoch(?) * 1000 WHERE (SELECT min(number) FROM events) > 1e12",
        [&](Row row) { last = std::max(last, row.getColumn(0).getInt64()); }, filter.since);
    const std::string where =
        std::string(kFilter) + (!filter.person.empty() && file_.format() >= 2 ? kOfPerson : "");
    const auto query = [&](const std::string& sql, const std::function<void(Row)>& keep) {
      file_.Query(sql, keep, filter.person, filter.door, std::optional<int>(filter.granted),
                  std::string(filter.reason ? ToString(*filter.reason) : ""), filter.since,
                  filter.until, last, filter.before.value_or(INT64_MAX));
    };
    if (filter.limit) {
      std::vector<std::int64_t> numbers;
      query(std::format("SELECT number FROM events WHERE {} ORDER BY number DESC LIMIT {}", where,
                        static_cast<std::int64_t>(*filter.limit)),
            [&](Row row) { numbers.push_back(row.getColumn(0)); });
      for (const std::int64_t number : numbers | std::views::reverse) {
        std::optional<Event> event;
        file_.Query(
            std::string(kSelectEvents) + "number = ?", [&](Row row) { event = ToEvent(row); },
            number);
        if (event) visit(*event);
      }
      return;
    }
    const std::string select =
        std::format("{}{} ORDER BY number LIMIT {}", kSelectEvents, where, kBatch);
    for (bool more = true; more;) {
      std::vector<Event> batch;
      const auto keep = [&](Row row) {
        last = row.getColumn("number");
        batch.push_back(ToEvent(row));
      };
      query(select, keep);
      for (const Event& event : batch) visit(event);
      more = batch.size() == kBatch;
    }
  }

  // In small steps, so that a gate never waits long to write, and a reader mostly not at all.
  void Expire() override {
    const std::string now = IsoTime(std::chrono::system_clock::now());
    while (true) {
      bool more = false;
      file_.Query(
          "SELECT 1 FROM events WHERE expires <= ? LIMIT 1", [&](Row) { more = true; }, now);
      if (!more) return;
      file_.Execute(
          "DELETE FROM events WHERE number IN "
          "(SELECT number FROM events WHERE expires <= ? LIMIT 1000)",
          now);
    }
  }

 private:
  SqliteFile& file_;
};

}  // namespace

std::unique_ptr<EventLog> OpenEventLog(SqliteFile& file) {
  return std::make_unique<SqliteEventLog>(file);
}

}  // namespace likeness
