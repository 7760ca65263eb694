#include <fstream>

#include "core/files.h"
#include "likeness/upkeep.h"
#include "upkeep/destination.h"
#include "upkeep/records.h"

namespace likeness {

Transfer ExportGallery(const GalleryPlace& gallery, std::ostream& out,
                       const std::optional<std::string>& who) {
  const std::unique_ptr<Store> store = OpenStore(gallery, kLongPatience);
  store->events().Expire();
  Transfer done;
  std::size_t lines = 0;
  const auto write = [&](const Json& line, bool flush = false) {
    out << Dump(line) << '\n';
    if (flush) out.flush();
    if (!out)
      throw Error(ErrorCode::kIo, "cannot write the export. Check the free space where it goes.");
    ++lines;
  };
  store->Snapshot([&] {
    const std::vector<Person> people = who ? std::vector{store->Find(*who)} : store->People();
    const std::string id = who ? people.front().id : "";
    const Settings settings = store->settings();
    write(records::Write({settings.revision > 0 ? std::optional(settings.model) : std::nullopt,
                          who ? "" : store->Calibration(), settings.keeps_crops}));
    for (const Person& person : people) {
      write(records::Write(person));
      for (const StoredSample& sample : store->WholeSamples(person.id))
        write(records::Write(sample, person.id));
      ++done.people;
      done.samples += person.samples;
    }
    store->events().Read({.person = id}, [&](Event event) {
      if (!id.empty() && event.person.id != id) event.crop.clear();  // It may show someone else.
      write(records::Write(event));
      ++done.events;
    });
    for (const AuditEntry& entry : store->Audit(SIZE_MAX, INT64_MAX, id))
      write(records::Write(entry));
  });
  write({{"type", "end"}, {"lines", lines + 1}}, true);
  return done;
}

Transfer ExportGallery(const GalleryPlace& gallery, const std::filesystem::path& file, bool replace,
                       const std::optional<std::string>& who) {
  CheckDestination(gallery.address, file, replace);
  const DraftFile draft(file);
  std::ofstream out(draft.path(), std::ios::binary);
  const Transfer done = ExportGallery(gallery, out, who);
  draft.Finish();
  return done;
}

}  // namespace likeness
