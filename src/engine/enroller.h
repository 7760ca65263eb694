#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/analyzer.h"
#include "engine/roster.h"

namespace likeness {

// Checks and stores enrolments; Engine documents the calls. Safe on several threads.
class Enroller {
 public:
  Enroller(std::filesystem::path file, const Analyzer& analyzer, const Judge& judge, Roster& roster,
           int threads);

  Enrollment Enroll(const std::string& name, const std::vector<Photo>& photos, bool force);
  void EnrollMany(std::span<const PersonPhotos> people, bool force,
                  const std::function<void(const EnrollReport&)>& report);

 private:
  struct Entry {
    std::string photo;
    std::optional<NewSample> sample;  // None for a photo that the person already has.
  };
  using Fresh = std::vector<std::pair<std::string, NewSample>>;  // With each photo's name.

  [[nodiscard]] Entry Prepare(const std::string& name, const Photo& photo, bool force) const;
  Enrollment Commit(const std::string& name, std::vector<Entry> entries, bool force);

  // These call `object` for each sample that conflicts.
  using Objection = std::function<void(NewSample&, const Error&)>;
  void CheckSamePerson(const std::string& name, const Rows& known, Fresh& fresh,
                       const Objection& object) const;
  void CheckNobodyElse(const std::string& id, Fresh& fresh, const Objection& object) const;

  std::filesystem::path file_;
  const Analyzer& analyzer_;
  const Judge& judge_;
  Roster& roster_;
  int threads_;

  // A connection of its own, so that searches go on while it waits for another writer.
  std::mutex store_mutex_;
  std::unique_ptr<Store> store_;
};

}  // namespace likeness
