#pragma once

#include <functional>

#include "gallery/tables.h"

namespace likeness {

// The decisions of a gallery's gates.
class EventLog {
 public:
  explicit EventLog(GalleryTables& tables) : tables_(tables) {}

  // It is on disk once this returns, or with the transaction around it. No name is stored. False,
  // and nothing is done, if an event has its id.
  bool Add(const Event& event);
  // Oldest first. The filter holds a person's id, and times as from IsoTime.
  void Read(const EventFilter& filter, const std::function<void(const Event&)>& visit);
  // The so many that came first.
  [[nodiscard]] std::vector<Event> Oldest(std::size_t count);
  void Expire();

  // Seals the faces under `seal`, in place of the gallery's own, inside a transaction.
  void Reseal(const Seal& seal);

 private:
  GalleryTables& tables_;
};

}  // namespace likeness
