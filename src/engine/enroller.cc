#include "engine/enroller.h"

#include <algorithm>
#include <format>
#include <set>

#include "core/collect.h"
#include "core/digest.h"
#include "core/names.h"
#include "gallery/erasure.h"

namespace likeness {
namespace {

Enroller::Subject Named(const std::string& who) {
  return [who](Store& store) -> Person {
    if (const std::optional<Person> known = store.Lookup(who)) return *known;
    return {.id = store.AddPerson(who), .name = who};
  };
}

}  // namespace

void RethrowIfFatal(const Error& error) {
  using enum ErrorCode;
  for (const ErrorCode fatal :
       {kGalleryUnusable, kGalleryBusy, kGalleryUnreachable, kGalleryLocked, kModelMismatch, kIo}) {
    if (error.code() == fatal) throw error;
  }
}

Enroller::Enroller(GalleryPlace place, const Analyzer& analyzer, const Judge& judge, Roster& roster,
                   int threads, std::shared_ptr<Store> store)
    : place_(std::move(place)),
      analyzer_(analyzer),
      judge_(judge),
      roster_(roster),
      threads_(threads),
      store_(std::move(store)) {}

Enroller::Entry Enroller::Prepare(const std::optional<Person>& known, const Photo& photo,
                                  bool force) const {
  const Photo loaded = photo.Loaded();
  const std::string source = std::format("{}#{}", Fingerprint(*loaded.Read()), photo.face());
  if (known && roster_.Look([&](Store& store) { return store.SampleFrom(known->id, source); })) {
    return {photo.name(), source, std::nullopt};
  }
  NewSample sample = analyzer_.MakeSample(loaded, force);
  sample.source = source;
  return {photo.name(), source, std::move(sample)};
}

Enroller::Entry Enroller::Prepare(const std::string& who, const Photo& photo, bool force) const {
  return Prepare(roster_.Look([&](Store& store) { return store.Lookup(who); }), photo, force);
}

// Each new photo must match a stored one, or a new one that does; for a new person, the first.
void Enroller::CheckSamePerson(const std::string& name, const Rows& known, Fresh& fresh,
                               const Objection& object) const {
  Rows features(fresh.size(), judge_.model().dimensions);
  for (Eigen::Index i = 0; i < features.rows(); ++i) {
    features.row(i) = judge_.Features(fresh[i].second.embedding);
  }
  const Comparator& comparator = judge_.comparator();
  const Templates probes = comparator.Prepare(features, Side::kProbe);
  const auto best_against = [&](const Rows& enrolled) -> Eigen::VectorXf {
    return Score(probes, comparator.Prepare(enrolled, Side::kEnrolled)).rowwise().maxCoeff();
  };
  const float needed = judge_.rule().ToJoin();
  Eigen::VectorXf best = best_against(known.rows() > 0 ? known : features.topRows(1));
  std::set<Eigen::Index> waiting;
  for (Eigen::Index i = known.rows() > 0 ? 0 : 1; i < features.rows(); ++i) waiting.insert(i);
  const auto matches = [&](Eigen::Index i) { return best[i] >= needed; };
  for (auto next = std::ranges::find_if(waiting, matches); next != waiting.end();
       next = std::ranges::find_if(waiting, matches)) {
    best = best.cwiseMax(best_against(features.row(*next)));
    waiting.erase(next);
  }
  for (const Eigen::Index i : waiting) {
    const std::string others = known.rows() > 0 ? std::format("the enrolled photos of '{}'", name)
                                                : std::format("'{}'", fresh[0].first);
    object(fresh[i].second,
           {ErrorCode::kWrongPerson,
            std::format("'{}' does not look like the person in {} (score {:.2f}, needs {:.2f}), so "
                        "nothing was added to '{}'. Check the photos, or add --force if they do "
                        "show one person.",
                        fresh[i].first, others, best[i], needed, name)});
  }
}

void Enroller::CheckNobodyElse(const std::string& id, Fresh& fresh, const Objection& object) const {
  for (auto& [photo, sample] : fresh) {
    const auto [ranking, threshold] =
        roster_.Rank(judge_.Features(sample.embedding), std::nullopt, id);
    if (!ranking.best || ranking.best->score < threshold.score) continue;
    object(sample, {ErrorCode::kDuplicatePerson,
                    std::format("'{}' looks like '{}', who is already enrolled (score {:.2f}, "
                                "threshold {:.2f}). Enrol it under that name, or add --force if "
                                "they are twins.",
                                photo, roster_.Find(ranking.best->person).name, ranking.best->score,
                                threshold.score)});
  }
}

void Enroller::Transact(const std::function<void(Store&)>& change) {
  const std::scoped_lock lock(store_mutex_);
  if (!store_) {
    const ModelInfo& model = judge_.model();
    CreateStore(place_, ToGalleryModel(model));
    store_ = OpenStoreFor(place_, model);
  }
  store_->Transact([&] { change(*store_); });
}

Enrollment Enroller::Commit(const Subject& subject, std::vector<Entry> entries, bool force) {
  Enrollment result;
  // The checks are inside the transaction, so that two writers cannot both pass them.
  Transact([&](Store& store) {
    Person person = subject(store);
    Fresh fresh;
    std::vector<std::string> sources;
    for (auto& [photo, source, sample] : entries) {
      if (std::ranges::contains(sources, source)) continue;
      sources.push_back(source);
      if (store.SampleFrom(person.id, source)) continue;
      if (!sample) {
        throw Error(
            ErrorCode::kUnknownPerson,
            std::format("'{}' was removed during this enrolment. Run it again.", person.name));
      }
      fresh.emplace_back(photo, std::move(*sample));
    }
    if (!fresh.empty()) {
      const Objection object = [force](NewSample& sample, const Error& conflict) {
        if (!force) throw conflict;
        sample.forced = true;
      };
      CheckNobodyElse(person.id, fresh, object);
      CheckSamePerson(person.name, judge_.Features(store.Embeddings(person.id)), fresh, object);
    }
    for (const auto& [photo, sample] : fresh) store.AddSample(person.id, sample);
    person.samples += fresh.size();
    result = {person, fresh.size()};
    for (const std::string& source : sources)
      result.samples.push_back(store.SampleFrom(person.id, source).value_or(""));
  });
  return result;
}

Enrollment Enroller::Enroll(const std::string& name, const std::vector<Photo>& photos,
                            const EnrollOptions& options) {
  const bool force = options.force;
  std::ignore = judge_.rule();
  const std::string canonical = CanonicalName(name);
  if (photos.empty()) throw Error(ErrorCode::kInvalidArgument, "give at least one photo to enrol.");
  const auto prepare = [&](std::size_t i) { return Prepare(canonical, photos[i], force); };
  const Subject known = [&](Store& store) { return store.Find(canonical); };
  return Commit(options.known ? known : Named(canonical), Collect(photos.size(), threads_, prepare),
                force);
}

Person Enroller::Merge(const std::string& from, const std::string& into) {
  Person kept;
  Transact([&](Store& store) {
    const Person gone = store.Find(from);
    kept = store.Find(into);
    if (gone.id == kept.id) return;
    if (gone.access != Access()) {
      throw Error(
          ErrorCode::kInvalidArgument,
          std::format("'{}' has a staff id, a badge or limits, which a merge would lose. Remove "
                      "them, and enrol their photos under the other name.",
                      gone.name));
    }
    const auto features = [&](const Person& one) {
      return judge_.Features(store.Embeddings(one.id));
    };
    if (gone.samples > 0 && kept.samples > 0 &&
        Compare(judge_.comparator(), features(gone), features(kept)).maxCoeff() <
            judge_.rule().ToJoin()) {
      throw Error(
          ErrorCode::kWrongPerson,
          std::format("'{}' does not look like '{}', so they were not merged. Choose another name.",
                      gone.name, kept.name));
    }
    store.MoveSamples(gone.id, kept.id);
    store.Remove(gone.id);
    kept.samples += gone.samples;
  });
  const std::scoped_lock lock(store_mutex_);
  EraseTraces(*store_, place_);
  return kept;
}

void Enroller::CommitPerson(std::vector<Entry> entries, bool force, EnrollReport& report) {
  std::vector<std::string> photos(entries.size());
  std::ranges::transform(entries, photos.begin(), &Entry::photo);
  try {
    report.enrollment = Commit(Named(CanonicalName(report.name)), std::move(entries), force);
  } catch (const Error& conflict) {
    RethrowIfFatal(conflict);
    for (const std::string& refused : photos) report.refusals.push_back({refused, conflict});
  }
}

void Enroller::EnrollMany(std::span<const PersonPhotos> people, bool force,
                          const std::function<void(const EnrollReport&)>& report) {
  std::ignore = judge_.rule();
  std::vector<std::pair<const PersonPhotos*, const std::filesystem::path*>> jobs;
  for (const PersonPhotos& person : people) {
    for (const std::filesystem::path& photo : person.photos) jobs.emplace_back(&person, &photo);
  }
  const auto prepare = [&](std::size_t i) {
    const auto [person, photo] = jobs[i];
    return Attempt([&] { return Prepare(CanonicalName(person->name), *photo, force); });
  };

  EnrollReport current;
  std::vector<Entry> entries;
  const auto gather = [&](std::size_t i, Outcome<Entry> prepared) {
    const auto [person, photo] = jobs[i];
    if (prepared) {
      entries.push_back(std::move(*prepared));
    } else {
      RethrowIfFatal(prepared.error());
      current.refusals.push_back({*photo, prepared.error()});
    }
    if (photo != &person->photos.back()) return;

    current.name = person->name;
    if (!entries.empty()) CommitPerson(std::exchange(entries, {}), force, current);
    report(std::exchange(current, {}));
  };
  ParallelMap(jobs.size(), threads_, prepare, gather);
}

}  // namespace likeness
