// The audit log serves as the sequence of changes: every change adds to it, under the writers'
// lock.

#include "gallery/local_copy.h"

#include <glib.h>

#include <ranges>
#include <set>
#include <thread>

#include "core/digest.h"
#include "core/files.h"
#include "gallery/copy.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A door waits for one step at most.
constexpr std::size_t kStep = 200;

// An entry of the audit log. Its time tells it from the one of that number in a database that was
// put back.
struct Mark {
  std::int64_t number = 0;
  std::string time;

  bool operator==(const Mark&) const = default;
};

std::optional<Mark> ReadMark(Database& database, const char* sql, const auto&... values) {
  std::optional<Mark> mark;
  database.Query(sql, [&](const Row& row) { mark = {row.Whole(0), row.Text(1)}; }, values...);
  return mark;
}

// Those who may differ between `source` and a `copy` that stands at `mark`.
std::set<std::string> ChangedSince(const std::optional<Mark>& mark, Database& source,
                                   Database& copy) {
  std::set<std::string> ids;
  const auto keep = [&](const Row& row) { ids.insert(row.Text(0)); };
  if (mark &&
      mark == ReadMark(source, "SELECT number, time FROM audit WHERE number = $1", mark->number)
                  .value_or(Mark())) {
    source.Query(
        "SELECT person FROM audit WHERE number > $1 AND action NOT IN ('calibrate', "
        "'reset_calibration')",
        keep, mark->number);
    if (!ids.contains("")) return ids;  // Else a change was to everyone.
  }
  for (Database* database : {&source, &copy}) {
    database->Query("SELECT id FROM people", keep);
    database->Query("SELECT person FROM changes", keep);
  }
  return ids;
}

}  // namespace

fs::path LocalCopy::FileFor(const fs::path& gallery) {
  return fs::path(g_get_user_state_dir()) / "likeness" / "standby" /
         (Fingerprint(PublicName(gallery)).substr(0, 32) + ".db");
}

LocalCopy::LocalCopy(const GalleryPlace& place)
    : file_(FileFor(place.address)), stamp_(file_.string() + ".heard"), key_(place.key) {
  CreateStore(file_, {});
  if (!fs::exists(stamp_)) {
    TouchPrivate(stamp_);
    fs::last_write_time(stamp_, fs::file_time_type::clock::now() - std::chrono::years(1));
  }
  store_ = std::make_unique<Store>(OpenDatabase(file_, 1s), key_);
  Write([&] {
    Upgrade(store_->database());
    store_->database().Script("CREATE TABLE IF NOT EXISTS standby (number INTEGER, time TEXT)");
  });
}

// Unlike SQLite's own, this lock wakes those who wait for it.
void LocalCopy::Write(const Database::Work& work) {
  const FileLock turn(file_.parent_path(), true);
  store_->database().Write(work);
}

void LocalCopy::Follow(Database& source, const std::function<bool()>& stop) {
  const FileLock following(stamp_, false);
  if (!following) return;
  Database& copy = store_->database();
  const auto heard = fs::file_time_type::clock::now();
  bool whole = true;
  source.Read([&] {
    std::ignore = FormatOf(source);
    const Mark head =
        ReadMark(source, "SELECT number, time FROM audit ORDER BY number DESC LIMIT 1")
            .value_or(Mark());
    const std::optional<Mark> mark = ReadMark(copy, "SELECT number, time FROM standby");
    if (mark == head) return;
    std::set<std::string> ids = ChangedSince(mark, source, copy);
    unscrubbed_ = true;
    do {
      std::string step;
      for (std::size_t i = 0; i < kStep && !ids.empty(); ++i)
        step += ids.extract(ids.begin()).value() + ',';
      whole = ids.empty();
      Write([&] {
        CopySettings(source, copy);
        CopyPeople(source, copy, step + ',');
        copy.Execute("DELETE FROM standby");
        if (whole) copy.Execute("INSERT INTO standby VALUES ($1, $2)", head.number, head.time);
      });
      if (!whole) std::this_thread::sleep_for(1ms);
    } while (!whole && !(stop && stop()));
  });
  if (whole) fs::last_write_time(stamp_, heard);
  if (!unscrubbed_) return;
  const FileLock turn(file_.parent_path(), true);
  store_->Scrub();
  unscrubbed_ = false;
}

void LocalCopy::Deliver(Store& target) {
  Database& copy = store_->database();
  while (copy.Whole("SELECT 1 FROM events LIMIT 1")) {
    Outcome<std::vector<Event>> events = Attempt([&] { return store_->events().Oldest(kStep); });
    if (!events) {  // A face may be sealed under a key that has since been replaced.
      Write([&] { copy.Execute("DELETE FROM event_faces"); });
      events = store_->events().Oldest(kStep);
    }
    target.Transact([&] {
      for (const Event& event : *events) target.events().Add(event);
    });
    Write([&] {
      for (const Event& event : *events) copy.Execute("DELETE FROM events WHERE id = $1", event.id);
    });
  }
}

void LocalCopy::Spool(const Event& event) const {
  Store store(OpenDatabase(file_, 1s), key_);
  const FileLock turn(file_.parent_path(), true);
  store.events().Add(event);
}

std::optional<std::chrono::duration<double>> LocalCopy::Age() const {
  std::error_code absent;
  const auto heard = fs::last_write_time(stamp_, absent);
  const auto now = fs::file_time_type::clock::now();
  if (absent || heard > now) return std::nullopt;
  return now - heard;
}

bool LocalCopy::IsWhole(Database& copy) { return copy.Whole("SELECT 1 FROM standby").has_value(); }

}  // namespace likeness
