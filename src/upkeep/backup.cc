#include <format>
#include <fstream>
#include <map>

#include "core/calendar.h"
#include "core/files.h"
#include "gallery/copy.h"
#include "gallery/erasure.h"
#include "likeness/upkeep.h"
#include "upkeep/destination.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

GalleryFacts FactsOf(Database& database) {
  GalleryFacts facts;
  database.Read([&] {
    const auto count = [&](const char* table) {
      return static_cast<std::size_t>(
          database.Whole(std::format("SELECT count(*) FROM {}", table)).value_or(0));
    };
    const Settings settings = ReadSettings(database);
    facts = {settings.revision > 0 ? settings.model.name : "",
             count("people"),
             count("samples"),
             count("events"),
             !settings.seal.empty(),
             settings.keeps_crops};
  });
  return facts;
}

void CheckPages(Database& database) {
  if (!database.is_file()) return;
  database.Query("PRAGMA integrity_check(1)", [&](const Row& row) {
    if (row.Text(0) != "ok") throw Damaged(database);
  });
}

// By id. It needs no key, which may be another than the backup's.
std::map<std::string, std::string> RightsIn(Database& database) {
  std::map<std::string, std::string> rights;
  database.Query("SELECT id, suspension, valid_until, doors, mode, badge_hash FROM people",
                 [&](const Row& row) {
                   rights[row.Text(0)] = std::format("{} {} {} {} {}", row.Whole(1), row.Text(2),
                                                     row.Text(3), row.Text(4), row.Text(5));
                 });
  return rights;
}

// Returns where it was moved, if it was.
fs::path SetAsideIfUnusable(const fs::path& gallery, bool replace) {
  if (IsPostgres(gallery) || !StoreExists(gallery)) return {};
  const Outcome<void> checked = Attempt([&] { CheckPages(*OpenDatabase(gallery)); });
  if (checked) return {};
  if (checked.error().code() != ErrorCode::kGalleryUnusable) throw checked.error();
  if (!replace)
    throw Error(
        checked.error().code(),
        std::format("{} To move it aside and restore, add --replace.", checked.error().what()));
  const std::string file = fs::canonical(gallery);
  std::string aside = std::format("{}.damaged-{}", file, IsoTime(std::chrono::system_clock::now()));
  for (const char* ending : {"", "-wal"}) {
    if (fs::exists(file + ending)) fs::rename(file + ending, aside + ending);
  }
  return aside;
}

}  // namespace

GalleryFacts DescribeGallery(const fs::path& gallery) { return FactsOf(*OpenDatabase(gallery)); }

void VerifyGallery(const GalleryPlace& gallery) {
  const std::unique_ptr<Store> store = OpenStore(gallery, kLongPatience);
  store->Snapshot([&] {
    CheckPages(store->database());
    for (const Person& person : store->People()) std::ignore = store->WholeSamples(person.id);
    std::ignore = store->Calibration();
    store->ReadSketches([](std::string_view) {});
    store->events().Read({}, [](const Event&) {});
  });
}

// It has no journal while it is written, and none as it lies, so it is one file.
GalleryFacts BackUpGallery(const fs::path& gallery, const fs::path& file, bool replace) {
  CheckDestination(gallery, file, replace);
  const std::unique_ptr<Database> original = OpenDatabase(gallery, kLongPatience);
  const DraftFile draft(file);
  GalleryFacts facts;
  {
    const std::unique_ptr<Database> copy = OpenSqlite(draft.path(), kUsualPatience);
    copy->Script("PRAGMA journal_mode = MEMORY");
    LayOut(*copy, {}, "");
    original->Read([&] { copy->Write([&] { CopyGallery(*original, *copy, Logs::kCopied); }); });
    facts = FactsOf(*copy);
  }
  for (const char* ending : {"-wal", "-shm"}) fs::remove(file.string() + ending);
  draft.Finish();
  return facts;
}

Restoration RestoreGallery(const fs::path& file, const GalleryPlace& gallery, bool replace) {
  if (!StoreExists(file))
    throw Error(ErrorCode::kInvalidArgument,
                std::format("there is no backup at '{}'. Check the path.", PublicName(file)));
  CheckDestination(gallery.address, file, true);
  if (std::ifstream(file).peek() == '{')
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' is not a backup. For an export, run `likeness gallery import`.",
                            file.string()));
  VerifyGallery({file, gallery.key});
  const std::unique_ptr<Database> backup = OpenDatabase(file);

  Restoration done = {.set_aside = SetAsideIfUnusable(gallery.address, replace)};
  CreateStore(gallery, {});
  Store store(OpenDatabase(gallery.address, kLongPatience), gallery.key);
  store.Transact([&] {
    Database& database = store.database();
    std::map<std::string, std::string> before = RightsIn(database);
    const bool in_use = !before.empty() || database.Whole("SELECT 1 FROM events LIMIT 1");
    if (in_use && !replace) {
      throw Error(ErrorCode::kInvalidArgument,
                  std::format("the gallery '{}' has people or events, which a restore would "
                              "replace. Back it up, and add --replace.",
                              gallery.name()));
    }
    backup->Read([&] { store.ReplaceWith(*backup); });
    if (!in_use) return;
    for (const auto& [id, rights] : RightsIn(database)) {
      if (before[id] != rights) done.brought_back.push_back(store.Find(id));
    }
  });
  EraseTraces(store, gallery);
  done.facts = FactsOf(store.database());
  return done;
}

}  // namespace likeness
