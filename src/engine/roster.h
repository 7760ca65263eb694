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

namespace likeness {

// Opens a gallery for the pack `model`. Throws kModelMismatch if it was enrolled under another.
[[nodiscard]] std::unique_ptr<Store> OpenStoreFor(const std::filesystem::path& file,
                                                  const ModelInfo& model);

// Decides against a gallery's people, as they are at the time of each call. Safe on several
// threads.
class Roster {
 public:
  Roster(std::filesystem::path file, const Judge& judge);

  // Brings the index up to date with the gallery.
  void Refresh();

  [[nodiscard]] Person Find(const std::string& who);
  [[nodiscard]] bool Holds(const std::string& name, const std::string& source);

  [[nodiscard]] Verification Verify(const std::string& who, const Rows& features,
                                    std::optional<double> rate);

  struct Search {
    Ranking ranking;
    Threshold threshold;
  };
  // Among everyone but the person with the id `except`.
  [[nodiscard]] Search Rank(const Rows& features, std::optional<double> rate,
                            const std::string& except = {});

  // Leaves `face` unset.
  [[nodiscard]] Identification Identify(const Rows& features, std::optional<double> rate);

 private:
  Store& store();  // Needs `store_mutex_`.

  std::filesystem::path file_;
  const Judge& judge_;

  std::mutex store_mutex_;  // Taken before `index_mutex_`.
  std::unique_ptr<Store> store_;
  std::int64_t revision_ = 0;
  std::string census_end_;  // People with later ids do not affect `site_`; empty if all do.

  std::shared_mutex index_mutex_;
  Index index_;
  Site site_;
};

}  // namespace likeness
