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

// A fault of the gallery would refuse every person alike, so it ends a batch.
void RethrowIfFatal(const Error& error);

// Checks and stores enrolments; Engine documents the calls. Safe on several threads.
class Enroller {
 public:
  // Uses `store` in place of the gallery, if it is given.
  Enroller(GalleryPlace place, const Analyzer& analyzer, const Judge& judge, Roster& roster,
           int threads, std::shared_ptr<Store> store = nullptr);

  Enrollment Enroll(const std::string& name, const std::vector<Photo>& photos,
                    const EnrollOptions& options);
  Person Merge(const std::string& from, const std::string& into);
  void EnrollMany(std::span<const PersonPhotos> people, bool force,
                  const std::function<void(const EnrollReport&)>& report);

  // The steps of an enrolment, for other kinds of it.
  struct Entry {
    std::string photo;
    std::string source;
    std::optional<NewSample> sample;  // None for a photo that the person already has.
  };
  [[nodiscard]] Entry Prepare(const std::optional<Person>& known, const Photo& photo,
                              bool force) const;

  // `subject` finds or adds the person, inside the transaction.
  using Subject = std::function<Person(Store&)>;
  Enrollment Commit(const Subject& subject, std::vector<Entry> entries, bool force);
  // The same for the person that `report` names, which takes the outcome.
  void CommitPerson(std::vector<Entry> entries, bool force, EnrollReport& report);

  // Makes the gallery if there is none.
  void Transact(const std::function<void(Store&)>& change);

 private:
  using Fresh = std::vector<std::pair<std::string, NewSample>>;  // With each photo's name.

  [[nodiscard]] Entry Prepare(const std::string& who, const Photo& photo, bool force) const;

  // These call `object` for each sample that conflicts.
  using Objection = std::function<void(NewSample&, const Error&)>;
  void CheckSamePerson(const std::string& name, const Rows& known, Fresh& fresh,
                       const Objection& object) const;
  void CheckNobodyElse(const std::string& id, Fresh& fresh, const Objection& object) const;

  GalleryPlace place_;
  const Analyzer& analyzer_;
  const Judge& judge_;
  Roster& roster_;
  int threads_;

  // A connection of its own, so that searches go on while it waits for another writer.
  std::mutex store_mutex_;
  std::shared_ptr<Store> store_;
};

}  // namespace likeness
