#include <map>
#include <set>

#include "gallery/sqlite_file.h"
#include "sketch/sketch.h"

namespace likeness {
namespace {

std::string_view BlobOf(const SQLite::Column& column) {
  const auto* bytes = static_cast<const char*>(column.getBlob());
  return {bytes, static_cast<std::size_t>(column.getBytes())};
}

}  // namespace

// One statement, so that it sees one state of the gallery.
std::int64_t ReadSketchTable(SqliteFile& file, const std::function<void(std::string_view)>& visit) {
  std::int64_t revision = 0;
  if (file.format() < 2) return revision;
  file.Query("SELECT sketched, records FROM model CROSS JOIN sketches", [&](Row row) {
    revision = row.getColumn(0);
    visit(BlobOf(row.getColumn(1)));
  });
  return revision;
}

void UpdateSketchTable(SqliteFile& file, Store& store) {
  const int dimensions = store.model().dimensions;
  std::int64_t sketched = 0;
  file.Query("SELECT sketched FROM model", [&](Row row) { sketched = row.getColumn(0); });
  if (!sketch::Suits(dimensions) || (sketched == 0 && !store.IsLarge())) return;

  struct Change {
    std::set<std::string, std::less<>> people;
    std::string records;
  };
  std::map<int, Change> changes;
  const std::int64_t revision =
      store.ReadChanges(sketched, [&](const std::string& id, const std::vector<float>& embeddings) {
        Change& change = changes[sketch::ShardOf(id)];
        if (sketched > 0) change.people.insert(id);
        change.records += sketch::Records(id, embeddings, dimensions);
      });
  const std::size_t size = sketch::RecordBytes(dimensions);
  for (auto& [shard, change] : changes) {
    const auto keep_the_rest = [&](Row row) {
      for (std::string_view old = BlobOf(row.getColumn(0)); !old.empty(); old.remove_prefix(size)) {
        if (old.size() < size) throw file.Damaged();
        if (!change.people.contains(old.substr(0, sketch::kIdBytes)))
          change.records += old.substr(0, size);
      }
    };
    file.Query("SELECT records FROM sketches WHERE shard = ?", keep_the_rest, shard);
    file.Execute("REPLACE INTO sketches (shard, records) VALUES (?, ?)", shard,
                 Blob(std::as_bytes(std::span(change.records))));
  }
  if (revision != sketched) file.Execute("UPDATE model SET sketched = ?", revision);
}

}  // namespace likeness
