#include <format>

#include "cli/commands.h"
#include "cli/common.h"

namespace likeness::cli {
namespace {

std::string Summary(const Person& person) {
  const Access& access = person.access;
  std::string facts = Count(person.samples, "photo");
  if (!access.staff_id.empty()) facts += "; staff id " + access.staff_id;
  if (!access.badge.empty()) facts += "; badge " + access.badge;
  if (access.mode != Mode::kFace) facts += std::format("; mode {}", ToString(access.mode));
  for (const std::string& door : access.doors)
    facts += (&door == access.doors.data() ? "; only at " : ", ") + door;
  if (!access.valid_until.empty()) facts += "; valid until " + access.valid_until;
  if (access.suspension != Suspension::kNone) facts += "; suspended";
  if (access.suspension == Suspension::kBySync) facts += " on leaving the staff list";
  return std::format("{}  {}  ({})", person.id, person.name, facts);
}

}  // namespace

int RunPeopleList(const Arguments& arguments, Console& console) {
  const auto people = Attempt([&] { return OpenGallery(arguments).People(); });
  if (!people) {
    if (people.error().code() != ErrorCode::kGalleryNotFound) throw people.error();
    console.Note(people.error().what());
    return kDone;
  }
  if (people->empty()) console.Note("nobody is enrolled.");
  for (const Person& person : *people) console.Print(ToJson(person), {Summary(person)});
  return kDone;
}

int RunPeopleShow(const Arguments& arguments, Console& console) {
  const Gallery gallery = OpenGallery(arguments);
  const Person person = gallery.Find(arguments.name);
  Json object = ToJson(person);
  object["enrolments"] = Json::array();
  Lines lines = {Summary(person)};
  for (const SampleInfo& sample : gallery.Samples(person.id)) {
    Json entry = ToJson(sample);
    lines.push_back(std::format("  photo enrolled at {}{}", sample.enrolled_at,
                                sample.forced ? ", with --force" : ""));
    if (!arguments.output_folder.empty() && !sample.crop.empty()) {
      const std::string file = SaveCrop(arguments.output_folder, sample.id, sample.crop);
      entry["crop"] = file;
      lines.back() += ": " + file;
    }
    object["enrolments"].push_back(entry);
  }
  console.Print(object, lines);
  return kDone;
}

int RunPeopleAdd(const Arguments& arguments, Console& console) {
  AccessChange access = arguments.access;
  access.mode = access.mode.value_or(Mode::kBadge);
  const Person person = OpenGallery(arguments).Add(arguments.name, access);
  console.Print(ToJson(person), {Summary(person)});
  return kDone;
}

int RunPeopleSet(const Arguments& arguments, Console& console) {
  const auto& [badge, suspended, valid_until, doors, mode] = arguments.access;
  if (!badge && !suspended && !valid_until && !doors && !mode) {
    throw Error(ErrorCode::kInvalidArgument, "nothing to set. Run `likeness people set --help`.");
  }
  const Person person = OpenGallery(arguments).Set(arguments.name, arguments.access);
  console.Print(ToJson(person), {Summary(person)});
  return kDone;
}

int RunPeopleRename(const Arguments& arguments, Console& console) {
  const Person person = OpenGallery(arguments).Rename(arguments.name, arguments.new_name);
  console.Print(ToJson(person), {std::format("Renamed {} to {}", arguments.name, person.name)});
  return kDone;
}

int RunPeopleRemove(const Arguments& arguments, Console& console) {
  Gallery gallery = OpenGallery(arguments);
  const Person found = gallery.Find(arguments.name);
  bool has_history = false;
  gallery.Events({.person = found.id, .limit = 1}, [&](const Event&) { has_history = true; });
  console.Note(
      std::format("removing {} is for good, and makes their history in the logs anonymous. "
                  "`likeness people set NAME --suspend` would keep it.",
                  found.name));
  if (has_history && !arguments.yes && !console.Confirm("Remove them?"))
    throw Error(ErrorCode::kInterrupted, "nobody was removed.");
  const Person person = gallery.Remove(found.id);
  for (const std::string& name : ModelLibrary().Unfinished()) {
    console.Note(std::format(
        "the unfinished training '{0}' keeps the faces of its own photos. If those show {1}, run "
        "`likeness models remove {0}`.",
        name, person.name));
  }
  Json object = ToJson(person);
  object["removed"] = true;
  console.Print(object, {std::format("Removed {}, and erased {}", person.name,
                                     Count(person.samples, "photo"))});
  return kDone;
}

}  // namespace likeness::cli
