#include "evaluate/cache.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include <cstring>
#include <format>
#include <utility>

#include "core/digest.h"
#include "core/files.h"
#include "likeness/evaluate.h"
#include "models/pack.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr int kPatienceMs = 5000;

constexpr const char* kOpening = R"sql(
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS faces (key TEXT PRIMARY KEY, added INTEGER, face BLOB);
  DELETE FROM faces WHERE added < unixepoch('now', '-30 days');
)sql";

// What is stored ahead of the two embeddings. Only the same version of the program reads it.
struct Head {
  Face face;
  Flaw flaw = Flaw::kNone;
};

// Packs that differ only in their comparator or their liveness share their embeddings.
std::string KeyOfPack(Manifest manifest) {
  for (const LivenessSpec& view : std::exchange(manifest.liveness, {}))
    manifest.fingerprints.erase(view.file);
  manifest.fingerprints.erase(kMetricFile);
  manifest.summary.clear();
  manifest.licences.clear();
  return Fingerprint(LIKENESS_VERSION + manifest.ToText());
}

}  // namespace

FaceCache::FaceCache(const fs::path& folder, const ModelInfo& model)
    : file_(folder.empty() ? folder : folder / kFaceCacheFile),
      model_(model),
      pack_key_(KeyOfPack(Pack(model.folder).manifest())) {}

void FaceCache::Use(const std::function<void(SQLite::Database&)>& use) {
  const std::scoped_lock lock(mutex_);
  if (file_.empty() || !problem_.empty()) return;
  try {
    if (!database_) {
      // SQLite gives its journal the file's permissions, and reports whatever fails here.
      g_mkdir_with_parents(file_.parent_path().c_str(), 0700);
      if (const int made = open(file_.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600); made >= 0)
        close(made);
      database_.emplace(file_.string(), SQLite::OPEN_READWRITE, kPatienceMs).exec(kOpening);
    }
    use(*database_);
  } catch (const SQLite::Exception& failure) {
    problem_ = std::format(
        "cannot use the cache '{}': {}. Check its folder, or run `likeness cache clear`.",
        file_.string(), failure.what());
  }
}

std::string FaceCache::KeyOf(const Photo& photo) const {
  return file_.empty() ? "" : Fingerprint(pack_key_ + Fingerprint(*photo.Read()));
}

std::optional<FaceCache::Faces> FaceCache::Find(const std::string& key) {
  std::optional<std::string> found;
  Use([&](SQLite::Database& database) {
    SQLite::Statement query(database, "SELECT face FROM faces WHERE key = ?");
    query.bind(1, key);
    if (query.executeStep()) found = query.getColumn(0).getString();
  });
  if (found && found->empty()) return Faces();
  const std::size_t size = model_.dimensions * sizeof(float);
  if (!found || found->size() != sizeof(Head) + (2 * size)) return std::nullopt;
  Head head;
  std::memcpy(&head, found->data(), sizeof head);
  const std::vector<float> blank(model_.dimensions);
  EmbeddedFace face = {head.face, head.flaw, blank, blank, model_.digest};
  std::memcpy(face.embedding.data(), &(*found)[sizeof head], size);
  std::memcpy(face.with_mirror.data(), &(*found)[sizeof head + size], size);
  return Faces{face};
}

void FaceCache::Keep(const std::string& key, const Faces& faces) {
  std::string bytes;
  const auto append = [&](auto values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  };
  for (const EmbeddedFace& face : faces) {
    const Head head = {face.face, face.flaw};
    append(std::span(&head, 1));
    append(std::span(face.embedding));
    append(std::span(face.with_mirror));
  }
  Use([&](SQLite::Database& database) {
    SQLite::Statement insert(database, "REPLACE INTO faces VALUES (?, unixepoch(), ?)");
    insert.bind(1, key);
    insert.bind(2, bytes.data(), static_cast<int>(bytes.size()));
    insert.exec();
  });
}

fs::path DefaultCacheFolder() { return UserCacheFolder(); }

std::size_t ClearCache(const fs::path& folder) { return RemoveDatabase(folder / kFaceCacheFile); }

}  // namespace likeness
