// The stored index of a large gallery.

#include <map>
#include <set>

#include "gallery/store.h"
#include "sketch/sketch.h"

namespace likeness {
namespace {

std::string ShardContext(std::int64_t shard) { return Context("sketches", std::to_string(shard)); }

}  // namespace

bool Store::IsLarge() {
  return tables_.Read([&] {
    return tables_->Whole("SELECT 1 FROM samples LIMIT 1 OFFSET $1", kLargeGallerySamples - 1)
        .has_value();
  });
}

std::int64_t Store::ReadSketches(const std::function<void(std::string_view)>& visit) {
  return tables_.Read([&] {
    CheckModel();
    const Seal seal = tables_.seal();
    const std::int64_t sketched = tables_.settings().sketched;
    if (sketched > 0) {
      tables_->Query("SELECT shard, records FROM sketches", [&](const Row& row) {
        visit(seal.Open(row.Bytes(1), ShardContext(row.Whole(0))));
      });
    }
    return sketched;
  });
}

void Store::DropSketches() {
  tables_->Script("DELETE FROM sketches; UPDATE model SET sketched = 0");
  tables_.settings().sketched = 0;
}

void Store::UpdateSketches() {
  const int dimensions = tables_.settings().model.dimensions;
  const std::int64_t sketched = tables_.settings().sketched;
  if (!sketch::Suits(dimensions) || sketched == tables_.settings().revision ||
      (sketched == 0 && !IsLarge()))
    return;

  struct Change {
    std::set<std::string, std::less<>> people;
    std::string records;
  };
  std::map<int, Change> changes;
  const std::int64_t revision =
      ReadChanges(sketched, [&](const std::string& id, const std::vector<float>& embeddings) {
        Change& change = changes[sketch::ShardOf(id)];
        if (sketched > 0) change.people.insert(id);
        change.records += sketch::Records(id, embeddings, dimensions);
      });
  const Seal seal = tables_.seal();
  const std::size_t size = sketch::RecordBytes(dimensions);
  for (auto& [shard, change] : changes) {
    const auto keep_the_rest = [&](const Row& row) {
      const std::string stored = seal.Open(row.Bytes(0), ShardContext(shard));
      for (std::string_view old = stored; !old.empty(); old.remove_prefix(size)) {
        if (old.size() < size) throw Damaged(database());
        if (!change.people.contains(old.substr(0, sketch::kIdBytes)))
          change.records += old.substr(0, size);
      }
    };
    tables_->Query("SELECT records FROM sketches WHERE shard = $1", keep_the_rest, shard);
    tables_->Execute(
        "INSERT INTO sketches (shard, records) VALUES ($1, $2) ON CONFLICT (shard) DO UPDATE SET "
        "records = $2",
        shard, Blob{seal.Close(change.records, ShardContext(shard))});
  }
  tables_->Execute("UPDATE model SET sketched = $1", revision);
  tables_.settings().sketched = revision;
}

}  // namespace likeness
