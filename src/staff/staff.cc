#include "likeness/staff.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>

#include "engine/parts.h"
#include "staff/staff_list.h"

namespace likeness {
namespace {

using Report = std::function<void(const StaffReport&)>;

class StaffImport {
 public:
  StaffImport(const StaffList& list, const StaffOptions& options, Roster& roster,
              Enroller& enroller)
      : list_(list), options_(options), roster_(roster), enroller_(enroller) {
    for (const StaffRow& row : list.rows) {
      if (!row.error && row.badge) listed_badges_[row.staff_id] = *row.badge;
      ++namesakes_[row.name];
    }
  }

  void SuspendLeavers(const Report& report) {
    std::vector<Person> leavers;
    enroller_.Transact([&](Store& store) {
      std::size_t active = 0;
      for (const Person& person : store.People()) {
        if (person.access.staff_id.empty() || person.access.suspension != Suspension::kNone)
          continue;
        ++active;
        if (HasLeft(person)) leavers.push_back(person);
      }
      if (leavers.size() >
          options_.most_suspended.value_or(std::max<std::size_t>(active / 2, 10))) {
        throw Error(
            ErrorCode::kInvalidData,
            std::format("the list would suspend {0} of {1} people, so it may be incomplete. "
                        "Nothing was changed. If it is right, add --max-suspended {0}.",
                        leavers.size(), active));
      }
      for (Person& person : leavers) {
        person.access.suspension = Suspension::kBySync;
        store.SetAccess(person.id, person.access);
      }
    });
    for (const Person& person : leavers) report({0, StaffChange::kSuspended, person});
  }

  [[nodiscard]] std::vector<Enroller::Entry> Prepare(const StaffRow& row) const {
    if (row.error) throw *row.error;
    if (row.photo.empty()) return {};
    const auto known =
        roster_.Look([&](Store& store) { return store.FindByStaffId(row.staff_id); });
    return {enroller_.Prepare(known, row.photo, options_.force)};
  }

  StaffReport Commit(const StaffRow& row, std::vector<Enroller::Entry> entries) {
    StaffChange change = StaffChange::kUnchanged;
    const auto subject = [&](Store& store) {
      std::optional<Person> known = store.FindByStaffId(row.staff_id);
      if (!known) known = EnrolledByHand(store, row);
      Person person = known ? *known : Person{.id = store.AddPerson(row.name), .name = row.name};
      if (Update(store, row, person)) change = known ? StaffChange::kUpdated : StaffChange::kAdded;
      return person;
    };
    const Enrollment enrollment = enroller_.Commit(subject, std::move(entries), options_.force);
    if (enrollment.added > 0 && change == StaffChange::kUnchanged) change = StaffChange::kUpdated;
    return {row.line, change, enrollment.person};
  }

 private:
  [[nodiscard]] bool HasLeft(const Person& person) const {
    const std::string& id = person.access.staff_id;
    return !list_.staff_ids.contains(id) && !list_.mentioned.contains(id) &&
           !list_.mentioned.contains(person.name);
  }

  // The one person with the row's name and no staff id, if more than the name shows that it is
  // them: the badge, or the photo, which the enrolment holds against their own.
  [[nodiscard]] std::optional<Person> EnrolledByHand(Store& store, const StaffRow& row) const {
    const std::vector<Person> people = store.FindByName(row.name);
    if (people.size() != 1 || !people[0].access.staff_id.empty()) return std::nullopt;
    const Person& person = people[0];
    const bool by_badge = !person.access.badge.empty() && row.badge == person.access.badge;
    const bool by_photo =
        !row.photo.empty() && person.samples > 0 && !options_.force && namesakes_.at(row.name) == 1;
    return by_badge || by_photo ? std::optional(person) : std::nullopt;
  }

  // Whether anything changed.
  bool Update(Store& store, const StaffRow& row, Person& person) const {
    Access access = person.access;
    access.staff_id = row.staff_id;
    access.badge = row.badge.value_or(access.badge);
    if (access.suspension == Suspension::kBySync) access.suspension = Suspension::kNone;
    if (access == person.access && row.name == person.name) return false;
    // A badge is free if its holder has left, or gets another from this list.
    if (std::optional<Person> holder = store.FindByBadge(access.badge);
        holder && holder->id != person.id &&
        (holder->access.suspension == Suspension::kBySync ||
         listed_badges_.contains(holder->access.staff_id))) {
      holder->access.badge.clear();
      store.SetAccess(holder->id, holder->access);
    }
    store.Grant(person.id, access);
    store.Rename(person.id, row.name);
    person.name = row.name;
    person.access = access;
    return true;
  }

  const StaffList& list_;
  const StaffOptions& options_;
  Roster& roster_;
  Enroller& enroller_;
  std::map<std::string, std::string> listed_badges_;  // By staff id.
  std::map<std::string, int> namesakes_;
};

}  // namespace

std::string_view ToString(StaffChange change) {
  constexpr std::array kWords = {"added", "updated", "unchanged", "suspended", "refused"};
  return kWords.at(static_cast<std::size_t>(change));
}

void EnrollStaff(Engine& engine, const std::filesystem::path& list, const StaffOptions& options,
                 const Report& report, const Progress& progress) {
  const StaffList staff = ReadStaffList(list);
  const Engine::Parts& parts = engine.parts();
  std::ignore = parts.judge.rule();
  const GalleryPlace place = engine.options().place();
  const int threads = engine.options().threads;

  // A dry run is a real run on a copy, so it meets the same conflicts between rows.
  const std::shared_ptr<Store> copy =
      options.dry_run ? CopyStore(place, ToGalleryModel(engine.model())) : nullptr;
  Roster roster(place, parts.judge, copy);
  Enroller enroller(place, parts.analyzer, parts.judge, roster, threads, copy);
  StaffImport import(staff, options, roster, enroller);
  if (options.sync) import.SuspendLeavers(report);

  const auto prepare = [&](std::size_t i) {
    return Attempt([&] { return import.Prepare(staff.rows[i]); });
  };
  const auto commit = [&](std::size_t i, Outcome<std::vector<Enroller::Entry>> prepared) {
    const StaffRow& row = staff.rows[i];
    const Outcome<StaffReport> done = std::move(prepared).and_then([&](auto entries) {
      return Attempt([&] { return import.Commit(row, std::move(entries)); });
    });
    if (!done) RethrowIfFatal(done.error());
    const Person given = {.name = row.name, .access = {.staff_id = row.staff_id}};
    report(done ? *done : StaffReport{row.line, StaffChange::kRefused, given, done.error()});
    if (progress) progress(i + 1, staff.rows.size());
  };
  ParallelMap(staff.rows.size(), threads, prepare, commit);
}

}  // namespace likeness
