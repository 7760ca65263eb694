// Finding, making and opening a gallery.

#include <format>

#include "core/files.h"
#include "gallery/copy.h"
#include "gallery/store.h"

namespace likeness {

namespace fs = std::filesystem;

std::string GalleryPlace::name() const { return PublicName(address); }

bool StoreExists(const fs::path& gallery) {
  if (gallery.empty())
    throw Error(ErrorCode::kInvalidArgument, "no gallery is named. Give its path.");
  if (IsPostgres(gallery)) {
    const auto opened = Attempt([&] { return OpenDatabase(gallery); });
    if (!opened && opened.error().code() != ErrorCode::kGalleryNotFound) throw opened.error();
    return opened.has_value();
  }
  if (fs::is_directory(gallery)) throw Unusable(gallery, "it is a folder. Name a file inside it.");
  return fs::exists(gallery) && !fs::is_empty(gallery);
}

std::unique_ptr<Database> OpenDatabase(const fs::path& gallery, Patience patience) {
  const bool on_server = IsPostgres(gallery);
  if (!on_server && !StoreExists(gallery)) throw NoGallery(gallery);
  std::unique_ptr<Database> database =
      on_server ? OpenPostgres(gallery, patience) : OpenSqlite(gallery, patience);
  CheckKind(*database);
  return database;
}

std::unique_ptr<Store> OpenStore(const GalleryPlace& place, Patience patience) {
  auto store = std::make_unique<Store>(OpenDatabase(place.address, patience), place.key);
  std::ignore = store->settings();
  return store;
}

std::unique_ptr<Store> BlankStore(const GalleryModel& model) {
  std::unique_ptr<Database> database = OpenInMemory("in memory");
  LayOut(*database, model, "");
  return std::make_unique<Store>(std::move(database), GalleryKey(), model);
}

std::unique_ptr<Store> CopyStore(const GalleryPlace& place, const GalleryModel& model) {
  if (!StoreExists(place.address)) return BlankStore(model);
  const std::unique_ptr<Database> original = OpenDatabase(place.address);
  std::unique_ptr<Database> copy = OpenInMemory(place.name());
  LayOut(*copy, model, "");
  original->Read([&] { copy->Write([&] { CopyGallery(*original, *copy, Logs::kLeft); }); });
  auto store = std::make_unique<Store>(std::move(copy), place.key);
  store->Use(model);
  return store;
}

// A file is made out of sight and moved into place, so nobody ever opens half of one.
void CreateStore(const GalleryPlace& place, const GalleryModel& model) {
  if (StoreExists(place.address)) return;
  const std::string seal = Seal::Make(place.key).header();
  if (IsPostgres(place.address)) {
    LayOut(*OpenPostgres(place.address, kUsualPatience), model, seal);
    return;
  }
  const fs::path file = fs::weakly_canonical(fs::absolute(place.address));
  fs::create_directories(file.parent_path());
  const FileLock lock(file.parent_path(), true);
  if (StoreExists(file)) return;
  const DraftFile draft(file);
  {
    const std::unique_ptr<Database> database = OpenSqlite(draft.path(), kUsualPatience);
    LayOut(*database, model, seal);
    database->Script("PRAGMA journal_mode = WAL");
  }
  RemoveDatabase(file);  // The journal of a gallery that was deleted would bring its pages back.
  draft.Finish();
}

}  // namespace likeness
