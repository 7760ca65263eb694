#include "gallery/copy.h"

#include <format>
#include <ranges>

namespace likeness {
namespace {

constexpr std::string_view kPeopleColumns =
    "id, name_hash, staff_id_hash, badge_hash, name, staff_id, badge, suspension, valid_until, "
    "doors, mode";
constexpr std::string_view kSampleColumns =
    "id, person, enrolled_at, forced, flaw, source, embedding";

// `insert` ends with a list of columns.
void CopyRows(Database& from, const std::string& select, Database& to, const std::string& insert,
              const auto&... values) {
  std::string sql;
  const auto copy = [&](const Row& row) {
    if (sql.empty()) {
      for (std::size_t i = 1; i <= row.values.size(); ++i) sql += std::format(", ${}", i);
      sql = std::format("{} VALUES ({})", insert, sql.substr(2));
    }
    to.Run(sql, row.values, {});
  };
  from.Query(select, copy, values...);
}

}  // namespace

void CopySettings(Database& from, Database& to) {
  const Settings settings = ReadSettings(from);
  std::string calibration;
  from.Query("SELECT calibration FROM model", [&](const Row& row) { calibration = row.Text(0); });
  to.Execute(
      "UPDATE model SET name = $1, digest = $2, dimensions = $3, calibration = $4, seal = $5, "
      "keeps_crops = $6",
      settings.model.name, settings.model.digest, settings.model.dimensions, calibration,
      settings.seal, settings.keeps_crops);
}

void CopyGallery(Database& from, Database& to, Logs logs) {
  const auto copy = [&](std::string_view table, std::string_view columns,
                        std::string_view order = "") {
    CopyRows(from, std::format("SELECT {} FROM {} {}", columns, table, order), to,
             std::format("INSERT INTO {} ({})", table, columns));
  };
  const Settings settings = ReadSettings(from);
  CopySettings(from, to);
  to.Execute("UPDATE model SET sketched = $1", settings.sketched);
  copy("people", kPeopleColumns);
  copy("samples", std::format("{}, crop_landmarks, crop", kSampleColumns), "ORDER BY rowid");
  copy("changes", "revision, person");
  if (settings.format >= 2) copy("sketches", "shard, records");
  if (logs == Logs::kLeft) return;
  copy("events",
       "number, id, time, expires, door, mode, reason, detail, person, candidate, frame, score, "
       "threshold, "
       "false_accept_rate, quality, liveness");
  copy("event_faces", "event, person, crop");
  if (settings.format >= 2) copy("audit", "number, time, author, action, person, detail");
}

// REPLACE drops someone who still has a badge that is now another's. Their turn comes too.
void CopyPeople(Database& from, Database& to, const std::string& ids) {
  for (const auto id : ids | std::views::split(',')) {
    to.Execute("DELETE FROM people WHERE id = $1", std::string_view(id));
    to.Execute("DELETE FROM changes WHERE person = $1", std::string_view(id));
  }
  constexpr const char* kListed = "= ANY (string_to_array($1, ','))";
  CopyRows(from, std::format("SELECT {} FROM people WHERE id {}", kPeopleColumns, kListed), to,
           std::format("REPLACE INTO people ({})", kPeopleColumns), ids);
  CopyRows(
      from,
      std::format(
          "SELECT {}, ''::bytea, ''::bytea FROM samples WHERE person {} ORDER BY person, rowid",
          kSampleColumns, kListed),
      to, std::format("INSERT INTO samples ({}, crop_landmarks, crop)", kSampleColumns), ids);
  CopyRows(from, std::format("SELECT revision, person FROM changes WHERE person {}", kListed), to,
           "REPLACE INTO changes (revision, person)", ids);
}

}  // namespace likeness
