#include "cli/common.h"

#include <cmath>
#include <format>

#include "core/files.h"

namespace likeness::cli {

std::filesystem::path GalleryFile(const Arguments& arguments) {
  return arguments.engine.gallery.empty() ? Gallery::DefaultFile() : arguments.engine.gallery;
}

Engine OpenEngine(const Arguments& arguments, Needs needs, Console& console) {
  EngineOptions options = arguments.engine;
  if (needs == Needs::kGallery) {
    options.gallery = GalleryFile(arguments);
  } else if (!options.model.empty()) {
    options.gallery.clear();
  }
  Engine engine(options);
  if (engine.uses_fallback_model()) {
    console.Note(
        "using the weaker `dlib` pack; `likeness models get standard` gets the better one.");
  }
  return engine;
}

std::string SaveCrop(const std::filesystem::path& folder, const std::string& id,
                     const std::string& jpeg) {
  const std::filesystem::path file = folder / (id + ".jpg");
  std::filesystem::create_directories(folder);
  WriteFile(file, jpeg, 0600);
  return file;
}

double Rounded(double value, int decimals) {
  const double factor = std::pow(10.0, decimals);
  return std::round(value * factor) / factor;
}

Json ToJson(const Person& person) {
  Json object = {{"id", person.id}, {"person", person.name}, {"samples", person.samples}};
  const Access& access = person.access;
  if (!access.staff_id.empty()) object["staff_id"] = access.staff_id;
  if (!access.badge.empty()) object["badge"] = access.badge;
  if (access.suspension != Suspension::kNone) object["suspended"] = true;
  if (!access.valid_until.empty()) object["valid_until"] = access.valid_until;
  if (!access.doors.empty()) object["doors"] = access.doors;
  if (access.mode != Mode::kFace) object["mode"] = ToString(access.mode);
  return object;
}

Json ToJson(const Threshold& threshold) {
  return {{"threshold", RoundedScore(threshold.score)},
          {"false_accept_rate", threshold.false_accept_rate},
          {"extrapolated", threshold.extrapolated}};
}

std::string Describe(const Threshold& threshold) {
  const std::string odds = Count(std::llround(1 / threshold.false_accept_rate), "");
  return std::format("threshold {:.3f}; a stranger passes at most 1 time in {}{}", threshold.score,
                     odds, threshold.extrapolated ? ", extrapolated" : "");
}

std::string Count(std::size_t count, const std::string& noun, const std::string& plural) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  if (noun.empty()) return text;
  if (count == 1) return text + " " + noun;
  return text + " " + (plural.empty() ? noun + "s" : plural);
}

}  // namespace likeness::cli
