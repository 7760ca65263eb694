#pragma once

#include "gallery/store.h"

namespace likeness {

// After a change that erased something, clears what this user's files still hold of it: the
// gallery's journal, the cache of embeddings, and a gate's copy.
void EraseTraces(Store& store, const GalleryPlace& place);

}  // namespace likeness
