#include "gallery/erasure.h"

#include "core/files.h"
#include "gallery/local_copy.h"

namespace likeness {

void EraseTraces(Store& store, const GalleryPlace& place) {
  // It goes by the photos' bytes, and cannot tell whose they are.
  RemoveDatabase(UserCacheFolder() / kFaceCacheFile);
  store.Scrub();
  // The gate that keeps the copy may not be running.
  if (IsPostgres(place.address) && std::filesystem::exists(LocalCopy::FileFor(place.address)))
    LocalCopy(place).Follow(store.database());
}

}  // namespace likeness
