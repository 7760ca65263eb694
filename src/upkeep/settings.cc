// Encryption, and whether crops are kept.

#include "core/files.h"
#include "gallery/erasure.h"
#include "likeness/upkeep.h"

namespace likeness {

std::string NewGalleryKey() { return Seal::NewKey(); }

void EncryptGallery(const GalleryPlace& gallery, const GalleryKey& key) {
  if (key.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                "no key is given. Add --key-file FILE, which is made if it is not there, or set "
                "LIKENESS_PASSPHRASE.");
  }
  const bool plain = !DescribeGallery(gallery.address).encrypted;
  const std::unique_ptr<Store> store =
      OpenStore({gallery.address, plain ? GalleryKey() : gallery.key}, kLongPatience);
  // The key is on disk before anything depends on it.
  if (!key.file.empty() && !std::filesystem::exists(key.file)) {
    const DraftFile draft(key.file);
    WriteFile(draft.path(), NewGalleryKey() + '\n', 0600);
    draft.Finish();
  }
  store->Transact([&] { store->Encrypt(key); });
  store->Rebuild();
  EraseTraces(*store, {gallery.address, key});
}

void KeepCrops(const GalleryPlace& gallery, bool keep) {
  CreateStore(gallery, {});
  const std::unique_ptr<Store> store = OpenStore(gallery, kLongPatience);
  store->Transact([&] { store->SetKeepsCrops(keep); });
  if (!keep) store->Rebuild();
}

}  // namespace likeness
