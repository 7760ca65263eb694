// The commands that back up, move or change a whole gallery.

#include "likeness/upkeep.h"

#include <format>
#include <iostream>

#include "cli/commands.h"
#include "cli/common.h"
#include "core/pattern.h"

namespace likeness::cli {
namespace {

Json FactsJson(const GalleryFacts& facts) {
  return {{"model", TextOrNull(facts.model)}, {"people", facts.people},
          {"samples", facts.samples},         {"events", facts.events},
          {"encrypted", facts.encrypted},     {"keeps_crops", facts.keeps_crops}};
}

std::string Contents(const auto& counts) {
  return std::format("{}, {} and {}", Count(counts.people, "person", "people"),
                     Count(counts.samples, "photo"), Count(counts.events, "event"));
}

Json TransferJson(const Transfer& done) {
  return {{"people", done.people}, {"samples", done.samples}, {"events", done.events}};
}

}  // namespace

int RunGalleryBackup(const Arguments& arguments, Console& console) {
  const GalleryFacts facts =
      BackUpGallery(PlaceOf(arguments).address, arguments.file, arguments.replace);
  Json object = {{"file", arguments.file}};
  object.update(FactsJson(facts));
  console.Print(object,
                {std::format("Backed up {} to {}{}", Contents(facts), arguments.file,
                             facts.encrypted ? ", which needs the gallery's key of today" : "")});
  return kDone;
}

int RunGalleryRestore(const Arguments& arguments, Console& console) {
  const Restoration done = RestoreGallery(arguments.file, PlaceOf(arguments), arguments.replace);
  Json object = FactsJson(done.facts);
  object.update(
      {{"set_aside", TextOrNull(done.set_aside.string())}, {"brought_back", Json::array()}});
  Lines lines = {std::format("Restored {}, {}", Contents(done.facts),
                             done.facts.encrypted ? "encrypted" : "not encrypted")};
  if (!done.set_aside.empty())
    lines.push_back("The file that could not be used is now " + done.set_aside.string());
  for (const Person& person : done.brought_back) {
    object["brought_back"].push_back(ToJson(person));
    lines.push_back(std::format("Check {} ({}), who had since been removed or given other rights",
                                person.name, person.id));
  }
  console.Print(object, lines);
  return kDone;
}

int RunExport(const Arguments& arguments, Console& console) {
  if (arguments.file.empty() || arguments.file == "-") {
    ExportGallery(PlaceOf(arguments), std::cout, arguments.person);
    return kDone;
  }
  const Transfer done =
      ExportGallery(PlaceOf(arguments), arguments.file, arguments.replace, arguments.person);
  Json object = {{"file", arguments.file}};
  object.update(TransferJson(done));
  console.Print(object,
                {std::format("Exported {} to {}, unencrypted", Contents(done), arguments.file)});
  return kDone;
}

int RunGalleryImport(const Arguments& arguments, Console& console) {
  if (!Match(R"(.*\.(npy|npz|csv))", arguments.file).empty())
    return RunImportEncodings(arguments, console);
  const Transfer done =
      ImportGallery(arguments.file == "-" ? "/dev/stdin" : arguments.file, PlaceOf(arguments));
  Json object = TransferJson(done);
  object["known"] = done.known;
  Lines lines = {"Imported " + Contents(done)};
  if (done.known > 0)
    lines.push_back(
        std::format("Left {} who the gallery already has", Count(done.known, "person", "people")));
  console.Print(object, lines);
  return kDone;
}

int RunGalleryEncrypt(const Arguments& arguments, Console& console) {
  const GalleryPlace place = PlaceOf(arguments);
  const GalleryKey& key = arguments.new_key.empty() ? place.key : arguments.new_key;
  EncryptGallery(place, key);
  const std::string secret =
      key.file.empty() ? "the passphrase" : "the key in " + key.file.string();
  console.Print(
      {{"encrypted", true}, {"key_file", TextOrNull(key.file.string())}},
      {std::format("Encrypted {} under {}", place.name(), secret),
       "Keep a copy of that apart from the backups: without it, nobody can open the gallery."});
  return kDone;
}

int RunGalleryNewKey(const Arguments& /*arguments*/, Console& console) {
  const std::string key = NewGalleryKey();
  console.Print({{"key", key}}, {key});
  return kDone;
}

int RunGallerySet(const Arguments& arguments, Console& console) {
  KeepCrops(PlaceOf(arguments), arguments.keep_crops);
  console.Print(
      {{"keeps_crops", arguments.keep_crops}},
      {PlaceOf(arguments).name() + (arguments.keep_crops ? " keeps the crops of new photos"
                                                         : " has no crops, and keeps none")});
  return kDone;
}

int RunGalleryReembed(const Arguments& arguments, Console& console) {
  EngineOptions options = arguments.engine;
  options.gallery = PlaceOf(arguments).address;
  const Reembedding done = Reembed(options, arguments.drop_unusable, console.progress());
  Json object = {{"model", options.model},
                 {"embedded", done.embedded},
                 {"calibration_reset", done.had_calibration},
                 {"dropped", Json::array()}};
  Lines lines = {std::format("The gallery uses the pack {}; this run embedded {}", options.model,
                             Count(done.embedded, "photo"))};
  if (done.had_calibration)
    lines.emplace_back("Its calibration was of the old pack. Run `likeness calibrate DIR` again.");
  for (const auto& [person, sample, why] : done.dropped) {
    object["dropped"].push_back(
        {{"id", person.id}, {"person", person.name}, {"sample", sample}, {"why", why}});
    lines.push_back(std::format("Erased a photo of {}: {}", person.name, why));
  }
  console.Print(object, lines);
  return kDone;
}

}  // namespace likeness::cli
