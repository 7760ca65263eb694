#include "wire/events.h"

#include <format>
#include <utility>

#include "cli/commands.h"
#include "cli/common.h"

namespace likeness::cli {
namespace {

std::string Name(const Event::Subject& subject) {
  return subject.name.empty() ? "removed person " + subject.id : subject.name;
}

}  // namespace

std::string Describe(const Event& event) {
  std::string text =
      std::format("{}  {}  {}", event.time, event.door, event.granted() ? "granted" : "denied");
  if (!event.person.id.empty()) text += "  " + Name(event.person);
  if (event.reason != Reason::kMatch) text += std::format("  {}", ToString(event.reason));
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
  const auto start = [&] {
    if (!std::exchange(any, true) && arguments.csv) console.Print({}, {EventsCsvHeader()});
  };
  OpenGallery(arguments).Events(arguments.filter, [&](const Event& event) {
    start();
    Json object = LoggedJson(event);
    std::string line = arguments.csv ? ToCsv(event) : Describe(event);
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

int RunAudit(const Arguments& arguments, Console& console) {
  const std::vector<AuditEntry> entries =
      OpenGallery(arguments).Audit(arguments.filter.limit.value_or(INT64_MAX));
  for (const AuditEntry& entry : entries) {
    std::string text = std::format("{}  {}  {}", entry.time, entry.author, entry.action);
    if (!entry.person.id.empty()) text += "  " + Name(entry.person);
    if (!entry.detail.empty()) text += std::format(" ({})", entry.detail);
    console.Print(ToJson(entry), {text});
  }
  if (entries.empty()) console.Note("the log has no changes.");
  return kDone;
}

}  // namespace likeness::cli
