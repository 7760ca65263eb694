#include <format>
#include <utility>

#include "cli/commands.h"
#include "cli/common.h"
#include "core/csv.h"
#include "gate/event_json.h"

namespace likeness::cli {
namespace {

std::string Name(const Event::Subject& subject) {
  return subject.name.empty() ? "removed person " + subject.id : subject.name;
}

Json LoggedJson(const Event& event) {
  Json object = ToJson(event);
  object["candidate"] = event.candidate.name.empty() ? Json() : Json(event.candidate.name);
  object["candidate_id"] = event.candidate.id.empty() ? Json() : Json(event.candidate.id);
  return object;
}

// The names of the object's fields, or their values.
std::string CsvLine(const Json& object, bool names) {
  std::string line;
  for (const auto& [name, value] : object.items()) {
    if (names) {
      line += name;
    } else if (!value.is_null()) {
      line += value.is_string() ? CsvText(value.get<std::string>()) : value.dump();
    }
    line += ',';
  }
  line.pop_back();
  return line;
}

}  // namespace

std::string Describe(const Event& event) {
  std::string text =
      std::format("{}  {}  {}", event.time, event.door, event.granted() ? "granted" : "denied");
  if (!event.person.id.empty()) text += "  " + Name(event.person);
  if (!event.granted()) text += std::format("  {}", ToString(event.reason));
  if (!event.detail.empty()) text += std::format(" ({})", event.detail);
  if (!event.candidate.id.empty()) text += "; perhaps " + Name(event.candidate);
  if (event.score && event.threshold)
    text += std::format("; score {:.3f}, threshold {:.3f}", *event.score, *event.threshold);
  if (event.quality) text += std::format("; quality {:.2f}", *event.quality);
  if (event.liveness) text += std::format("; liveness {:.2f}", *event.liveness);
  return text;
}

int RunEvents(const Arguments& arguments, Console& console) {
  if (arguments.csv) console.UseJson(false);
  bool any = false;
  // The mark tells Excel that this is UTF-8.
  const auto start = [&] {
    if (!std::exchange(any, true) && arguments.csv)
      console.Print({}, {"\xEF\xBB\xBF" + CsvLine(LoggedJson({}), true)});
  };
  Gallery(GalleryFile(arguments)).Events(arguments.filter, [&](const Event& event) {
    start();
    Json object = LoggedJson(event);
    std::string line = arguments.csv ? CsvLine(object, false) : Describe(event);
    if (!arguments.output_folder.empty() && !event.crop.empty()) {
      const std::string file = SaveCrop(arguments.output_folder, event.id, event.crop);
      object["crop"] = file;
      if (!arguments.csv) line += "; " + file;
    }
    console.Print(object, {line});
  });
  if (!any) console.Note("the log has no such events.");
  start();
  return kDone;
}

}  // namespace likeness::cli
