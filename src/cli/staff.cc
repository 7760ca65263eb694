// enroll --csv.

#include "likeness/staff.h"

#include <format>
#include <map>

#include "cli/commands.h"
#include "cli/common.h"

namespace likeness::cli {

int RunEnrollStaff(const std::string& list, const Arguments& arguments, Console& console) {
  StaffOptions options = arguments.staff;
  options.force = arguments.force;
  std::map<StaffChange, std::size_t> counts;
  const auto print = [&](const StaffReport& report) {
    const auto& [line, change, person, error] = report;
    ++counts[change];
    Json object = {{"line", line == 0 ? Json() : Json(line)},
                   {"change", ToString(change)},
                   {"dry_run", options.dry_run}};
    const std::string who = std::format("{} (id {})", person.name, person.access.staff_id);
    if (error) {
      object.update({{"person", person.name}, {"staff_id", person.access.staff_id}});
      console.Fail({error->code(),
                    std::format("line {}{}: {}", line,
                                person.name.empty() ? "" : ", " + person.name, error->what())},
                   object);
      return;
    }
    object.update(ToJson(person));
    if (options.dry_run && change == StaffChange::kAdded) object["id"] = nullptr;
    const bool locked_out = person.samples == 0 && person.access.mode != Mode::kBadge &&
                            change != StaffChange::kSuspended;
    console.Print(
        object,
        {std::format(
            "{}: {}{}{}", who, options.dry_run ? "would be " : "", ToString(change),
            locked_out ? "; has no photo, so needs one, or `people set --mode badge`" : "")});
  };
  Engine engine = OpenEngine(arguments, Needs::kGallery, console);
  EnrollStaff(engine, list, options, print, console.progress());

  std::string summary;
  for (const auto& [change, count] : counts) {
    summary +=
        std::format("{}{} {}", summary.empty() ? "" : ", ", Count(count, ""), ToString(change));
  }
  console.Note(options.dry_run ? "a dry run, which changed nothing: " + summary + "."
                               : summary + ".");
  return counts.contains(StaffChange::kRefused) ? kFailed : kDone;
}

}  // namespace likeness::cli
