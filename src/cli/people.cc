#include <format>

#include "cli/commands.h"
#include "cli/common.h"
#include "core/files.h"

namespace likeness::cli {
namespace {

std::string Summary(const Person& person) {
  return std::format("{}  {}  ({})", person.id, person.name, Count(person.samples, "photo"));
}

}  // namespace

int RunPeopleList(const Arguments& arguments, Console& console) {
  const auto [people, error] = Attempt([&] { return Gallery(GalleryFile(arguments)).People(); });
  if (error && error->code() != ErrorCode::kGalleryNotFound) throw *error;
  if (people.empty()) console.Note(error ? error->what() : "nobody is enrolled.");
  for (const Person& person : people) console.Print(ToJson(person), {Summary(person)});
  return kDone;
}

int RunPeopleShow(const Arguments& arguments, Console& console) {
  const Gallery gallery(GalleryFile(arguments));
  const Person person = gallery.Find(arguments.name);
  Json object = ToJson(person);
  Lines lines = {Summary(person)};
  for (const SampleInfo& sample : gallery.Samples(person.id)) {
    Json entry = {
        {"id", sample.id}, {"enrolled_at", sample.enrolled_at}, {"forced", sample.forced}};
    lines.push_back(std::format("  photo enrolled at {}{}", sample.enrolled_at,
                                sample.forced ? ", with --force" : ""));
    if (const std::filesystem::path folder = arguments.output_folder; !folder.empty()) {
      const std::filesystem::path file = folder / (sample.id + ".jpg");
      std::filesystem::create_directories(folder);
      WriteFile(file, sample.crop, 0600);
      entry["crop"] = file;
      lines.back() += ": " + file.string();
    }
    object["enrolments"].push_back(entry);
  }
  console.Print(object, lines);
  return kDone;
}

int RunPeopleRename(const Arguments& arguments, Console& console) {
  const Person person = Gallery(GalleryFile(arguments)).Rename(arguments.name, arguments.new_name);
  console.Print(ToJson(person), {std::format("Renamed {} to {}", arguments.name, person.name)});
  return kDone;
}

int RunPeopleRemove(const Arguments& arguments, Console& console) {
  const Person person = Gallery(GalleryFile(arguments)).Remove(arguments.name);
  Json object = ToJson(person);
  object["removed"] = true;
  console.Print(object, {std::format("Removed {}, and erased {}", person.name,
                                     Count(person.samples, "photo"))});
  return kDone;
}

}  // namespace likeness::cli
