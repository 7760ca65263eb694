#pragma once

#include "core/calendar.h"
#include "core/digest.h"
#include "gallery/store.h"

namespace likeness::test {

// For tests of a store, which need no pack.

inline std::string AddWith(Store& store, const std::string& name, const NewSample& sample) {
  std::string id;
  store.Transact([&] {
    id = store.AddPerson(name);
    store.AddSample(id, sample);
  });
  return id;
}

inline Event FreshEvent() {
  const auto now = std::chrono::system_clock::now();
  return {.id = RandomId(),
          .time = IsoTime(now),
          .door = "door",
          .expires = IsoTime(now + std::chrono::days(1))};
}

inline NewSample Toy() { return {.source = "s", .embedding = {1, 2, 3, 4}, .crop = "crop"}; }

}  // namespace likeness::test
