#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>

#include "engine/judge.h"
#include "gallery/store.h"
#include "match/index.h"
#include "sketch/sieve.h"

namespace likeness {

[[nodiscard]] inline GalleryModel ToGalleryModel(const ModelInfo& model) {
  return {model.name, model.digest, model.dimensions};
}

// Opens a gallery for the pack `model`. Throws kModelMismatch if it was enrolled under another.
[[nodiscard]] std::unique_ptr<Store> OpenStoreFor(const GalleryPlace& place,
                                                  const ModelInfo& model);

// 19,900 pairs fix the spread of their scores to about one per cent.
inline constexpr std::size_t kCensusPeople = 200;

// What one face scored against the gallery.
struct Finding {
  Reason reason = Reason::kUnknown;
  // The person who matched or was claimed; else the best one, if they came close.
  std::optional<Person> closest;
  std::optional<float> score;  // None in an empty gallery.
  Threshold threshold;
  std::vector<Person> alike;  // As in Identification.
};

// Decides against a gallery's people, as they are at the time of each call. Safe on several
// threads.
class Roster {
 public:
  // Uses `store` in place of the gallery, if it is given. `neighbours` is as in EngineOptions.
  Roster(GalleryPlace place, const Judge& judge, std::shared_ptr<Store> store = nullptr,
         int neighbours = 1);

  // Brings the index up to date with the gallery.
  void Refresh();

  [[nodiscard]] Person Find(const std::string& who);

  // What `read` returns from the store; an empty value where there is no gallery yet.
  template <class Read>
  [[nodiscard]] auto Look(const Read& read) {
    const std::scoped_lock lock(store_mutex_);
    return store_ || StoreExists(place_.address) ? read(store()) : decltype(read(store())){};
  }

  // The pack's rule, with the gallery's calibration if there is one. Throws kNotCalibrated.
  [[nodiscard]] ThresholdRule Rule();

  // What a search needs today.
  [[nodiscard]] Threshold SearchThreshold(std::optional<double> rate);

  // These two throw kUnknownPerson for someone who has no photo.
  [[nodiscard]] Rows SamplesOf(const Person& person);
  [[nodiscard]] Finding Verify(const std::string& who, const Rows& features,
                               std::optional<double> rate);

  struct Search {
    Ranking ranking;
    Threshold threshold;
  };
  // Among everyone but the person with the id `except`.
  [[nodiscard]] Search Rank(const Rows& features, std::optional<double> rate,
                            const std::string& except = {});

  [[nodiscard]] Finding Identify(const Rows& features, std::optional<double> rate);

 private:
  Store& store();                   // Needs `store_mutex_`.
  [[nodiscard]] bool WantsSieve();  // Needs `store_mutex_`.
  [[nodiscard]] Index ExactlyFor(const std::set<std::string>& people);
  [[nodiscard]] Threshold ToSearch(std::optional<double> rate) const;  // Needs `index_mutex_`.

  GalleryPlace place_;
  const Judge& judge_;
  int neighbours_;

  std::mutex store_mutex_;  // Taken before `index_mutex_`.
  std::shared_ptr<Store> store_;
  std::int64_t revision_ = 0;
  std::string census_end_;  // People with later ids do not affect `site_`; empty if all do.

  std::shared_mutex index_mutex_;
  Index index_;
  std::optional<sketch::Sieve> sieve_;  // Takes its place in a large gallery.
  Site site_;
  ThresholdRule rule_;  // It has no curve before the first Refresh.
};

}  // namespace likeness
