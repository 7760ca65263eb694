#include "gallery/events.h"

#include <algorithm>
#include <format>
#include <vector>

#include "core/calendar.h"
#include "gallery/rows.h"

namespace likeness {
namespace {

// A reader that is slow, such as a pager, must not hold a transaction open, so it gets batches.
constexpr std::int64_t kBatch = 500;

// A WHERE clause and its values.
class Conditions {
 public:
  // Each {0} in `sql` stands for the value.
  void Add(std::string_view sql, const auto& value) {
    values_.push_back(ToValue(value));
    const std::string parameter = std::format("${}", values_.size());
    sql_ += " AND " + std::vformat(sql, std::make_format_args(parameter));
  }

  void Select(GalleryTables& tables, std::string_view columns, std::string_view order,
              std::int64_t limit, const Database::Visit& visit) const {
    std::vector<Value> values = values_;
    values.emplace_back(limit);
    tables->Run(std::format("SELECT {} FROM events WHERE TRUE{} ORDER BY {} LIMIT ${}", columns,
                            sql_, order, values.size()),
                values, visit);
  }

 private:
  std::string sql_;
  std::vector<Value> values_;
};

// It holds views of `filter`.
Conditions ConditionsOf(const EventFilter& filter, std::int64_t after) {
  Conditions where;
  where.Add("number > {0}", after);
  if (filter.before) where.Add("number < {0}", *filter.before);
  if (!filter.person.empty()) {
    where.Add(
        "number IN (SELECT number FROM events WHERE person = {0} AND person != '' AND number > $1 "
        "UNION ALL SELECT number FROM events WHERE candidate = {0} AND candidate != '' AND number "
        "> $1)",
        filter.person);
  }
  if (!filter.door.empty()) where.Add("door = {0}", filter.door);
  if (filter.granted) where.Add("(reason IN ('match', 'manual')) = ({0} = 1)", *filter.granted);
  if (filter.reason) where.Add("reason = {0}", ToString(*filter.reason));
  if (!filter.since.empty()) where.Add("time >= {0}", filter.since);
  if (!filter.until.empty()) where.Add("time <= {0}", filter.until);
  return where;
}

const std::string& OwnerOfFace(const Event& event) {
  return event.person.id.empty() ? event.candidate.id : event.person.id;
}

std::string FaceContext(const Event& event) {
  return Context("face", OwnerOfFace(event), event.id);
}

std::vector<Event> SelectEvents(GalleryTables& tables, const Conditions& where,
                                std::int64_t limit) {
  return tables.Read([&] {
    const Seal seal = tables.seal();
    std::vector<Event> events;
    const auto keep = [&](const Row& row) {
      Event& event = events.emplace_back(Event{.id = row.Text(0),
                                               .number = row.Whole(1),
                                               .time = row.Text(2),
                                               .door = row.Text(3),
                                               .mode = ParseMode(row.Text(4)),
                                               .reason = ParseReason(row.Text(5)),
                                               .detail = row.Text(6),
                                               .person = {row.Text(7)},
                                               .candidate = {row.Text(8)},
                                               .frame = row.Maybe<std::int64_t>(9),
                                               .score = row.Maybe<double>(10),
                                               .threshold = row.Maybe<double>(11),
                                               .false_accept_rate = row.Maybe<double>(12),
                                               .quality = row.Maybe<double>(13),
                                               .liveness = row.Maybe<double>(14),
                                               .expires = row.Text(15)});
      if (!row.Bytes(16).empty()) event.crop = seal.Open(row.Bytes(16), FaceContext(event));
    };
    where.Select(
        tables,
        "id, number, time, door, mode, reason, detail, person, candidate, frame, score, threshold, "
        "false_accept_rate, quality, liveness, expires, (SELECT crop FROM event_faces WHERE event "
        "= number)",
        "number", limit, keep);
    std::vector<Event::Subject*> subjects;
    for (Event& event : events) subjects.append_range(std::array{&event.person, &event.candidate});
    NameSubjects(tables, subjects);
    return events;
  });
}

}  // namespace

bool EventLog::Add(const Event& event) {
  bool added = false;
  tables_.Write([&] {
    if (tables_->Whole("SELECT 1 FROM events WHERE id = $1", event.id)) return;
    // A number is over 1,000 times its event's second. So numbers keep rising after every earlier
    // event has expired, and a time tells where to begin reading.
    const std::int64_t number =
        std::max(tables_->Whole("SELECT max(number) FROM events").value_or(0),
                 UnixSeconds(event.time) * 1000) +
        1;
    tables_->Execute(
        "INSERT INTO events (number, id, time, expires, door, mode, reason, detail, person, "
        "candidate, "
        "frame, score, threshold, false_accept_rate, quality, liveness) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
        number, event.id, event.time, event.expires, event.door, ToString(event.mode),
        ToString(event.reason), event.detail, event.person.id, event.candidate.id, event.frame,
        event.score, event.threshold, event.false_accept_rate, event.quality, event.liveness);
    added = true;
    if (event.crop.empty() || !tables_.settings().keeps_crops) return;
    const std::string& owner = OwnerOfFace(event);
    if (!owner.empty() && !tables_->Whole("SELECT 1 FROM people WHERE id = $1", owner))
      return;  // Just erased.
    tables_->Execute(
        "INSERT INTO event_faces (event, person, crop) VALUES ($1, nullif($2, ''), $3)", number,
        owner, Blob{tables_.seal().Close(event.crop, FaceContext(event))});
  });
  return added;
}

void EventLog::Read(const EventFilter& filter, const std::function<void(const Event&)>& visit) {
  std::int64_t last = filter.after.value_or(0);
  std::int64_t left = INT64_MAX;
  tables_.Read([&] {
    // The events of format 1 are numbered from 1.
    if (tables_->Whole("SELECT min(number) FROM events") > 1'000'000'000'000)
      last = std::max(last, UnixSeconds(filter.since) * 1000);
    if (!filter.limit) return;
    left = 0;
    ConditionsOf(filter, last)
        .Select(tables_, "number", "number DESC",
                static_cast<std::int64_t>(std::min<std::size_t>(*filter.limit, INT64_MAX)),
                [&](const Row& row) {
                  last = row.Whole(0) - 1;
                  ++left;
                });
  });
  for (; left > 0; left -= kBatch) {
    const std::vector<Event> batch =
        SelectEvents(tables_, ConditionsOf(filter, last), std::min(left, kBatch));
    for (const Event& event : batch) visit(event);
    if (batch.size() < kBatch) return;
    last = batch.back().number;
  }
}

std::vector<Event> EventLog::Oldest(std::size_t count) {
  return SelectEvents(tables_, {}, static_cast<std::int64_t>(count));
}

// In small steps, so that a gate never waits long to write, and a reader mostly not at all.
void EventLog::Expire() {
  const std::string now = IsoTime(std::chrono::system_clock::now());
  while (tables_->Whole("SELECT 1 FROM events WHERE expires <= $1 LIMIT 1", now)) {
    tables_->Write([&] {
      tables_->Execute(
          "DELETE FROM events WHERE number IN (SELECT number FROM events WHERE expires <= $1 LIMIT "
          "1000)",
          now);
    });
  }
}

void EventLog::Reseal(const Seal& seal) {
  std::vector<std::int64_t> numbers;
  tables_->Query("SELECT event FROM event_faces",
                 [&](const Row& row) { numbers.push_back(row.Whole(0)); });
  for (const std::int64_t number : numbers) {
    Conditions where;
    where.Add("number = {0}", number);
    for (const Event& event : SelectEvents(tables_, where, 1)) {
      tables_->Execute("UPDATE event_faces SET crop = $1 WHERE event = $2",
                       Blob{seal.Close(event.crop, FaceContext(event))}, number);
    }
  }
}

}  // namespace likeness
