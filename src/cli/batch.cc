// identify, detect and embed: the commands that report every face of many photos.

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/faces.h"
#include "likeness/annotate.h"

namespace likeness::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> ListAll(const Arguments& arguments) {
  std::vector<fs::path> photos;
  for (const std::string& path : arguments.photos) {
    const std::vector<fs::path> found = ListPhotos(path);
    photos.insert(photos.end(), found.begin(), found.end());
  }
  if (photos.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' holds no photos. Check the path.", arguments.photos.front()));
  }
  return photos;
}

FaceScope Scope(const Arguments& arguments) {
  return arguments.main_face ? FaceScope::kMain : FaceScope::kAll;
}

int RunBatch(const Engine& engine, const std::vector<fs::path>& photos, Console& console,
             const std::function<Findings(std::size_t)>& work) {
  int status = kDone;
  const auto print = [&](std::size_t i, const Outcome<Findings>& outcome) {
    if (!outcome) {
      console.Fail(outcome.error(), {{IsVideo(photos[i]) ? "video" : "photo", photos[i]}});
      status = kFailed;
    } else {
      console.Print(outcome->object, outcome->lines);
    }
    console.ShowProgress(i + 1, photos.size());
  };
  ParallelMap(
      photos.size(), engine.options().threads,
      [&](std::size_t i) { return Attempt([&] { return work(i); }); }, print);
  return status;
}

// A name for each copy that no other copy has, and that is no ordinary photo's.
std::vector<fs::path> NameCopies(const std::vector<fs::path>& photos, const fs::path& folder) {
  fs::create_directories(folder);
  std::map<std::string, int> uses;
  std::vector<fs::path> copies;
  for (const fs::path& photo : photos) {
    const std::string stem = photo.stem();
    const int use = ++uses[stem];
    copies.push_back(folder / (use == 1 ? std::format("{}.annotated.jpg", stem)
                                        : std::format("{}.annotated-{}.jpg", stem, use)));
  }
  return copies;
}

// As with face_recognition, a poor photo is taken, and one person may be there under two names.
Engine EngineThatKnows(const std::string& folder, const Arguments& arguments, Console& console,
                       int& status) {
  const std::vector<PersonPhotos> people = ListPeoplePhotos(folder);
  EngineOptions options = arguments.engine;
  options.gallery.clear();
  options.in_memory = true;
  Engine engine = OpenEngine({.engine = options}, Needs::kPhotosOnly, console);
  std::size_t done = 0;
  engine.EnrollMany(people, {.force = true}, [&](const EnrollReport& report) {
    for (const auto& [photo, error] : report.refusals) {
      const bool unclear = error.code() == ErrorCode::kAmbiguousFace;
      console.Note("left out: " +
                   (unclear
                        ? std::format("'{}' shows several faces. Crop it to one.", photo.string())
                        : error.what()));
      if (!unclear && error.code() != ErrorCode::kNoFace) status = kFailed;
    }
    console.ShowProgress(++done, people.size());
  });
  return engine;
}

}  // namespace

int RunIdentify(const Arguments& arguments, Console& console) {
  const std::vector<fs::path> photos = ListAll(arguments);
  int status = kDone;
  const Engine engine = arguments.known
                            ? EngineThatKnows(*arguments.known, arguments, console, status)
                            : OpenEngine(arguments, Needs::kGallery, console);
  const DecisionOptions options = {arguments.liveness};
  engine.PrepareToIdentify(options);
  std::vector<fs::path> copies;
  if (!arguments.output_folder.empty()) copies = NameCopies(photos, arguments.output_folder);
  // A folder stands for its photos, so only a file that is named is taken as a video.
  const std::set<fs::path> named(arguments.photos.begin(), arguments.photos.end());
  const auto identify = [&](std::size_t i) {
    std::vector<Identification> results;
    Findings found;
    if (named.contains(photos[i]) && IsVideo(photos[i])) {
      VideoOptions video = {.liveness = arguments.liveness, .main_face = arguments.main_face};
      if (!copies.empty()) video.annotate = fs::path(copies[i]).replace_extension("mp4");
      const std::vector<TrackReport> tracks = IdentifyVideo(
          engine, photos[i], video, photos.size() == 1 ? console.progress() : nullptr);
      results.append_range(tracks | std::views::transform(&TrackReport::result));
      found = OfVideo(photos[i], tracks);
    } else {
      const Photo photo = Photo(photos[i]).Loaded();
      results = engine.Identify(photo, Scope(arguments), options);
      std::vector<FaceReport> reports;
      std::vector<Annotation> annotations;
      for (const Identification& result : results) {
        reports.push_back(Report(result));
        annotations.push_back({result.face.box, Label(result), result.person.has_value()});
      }
      if (!copies.empty()) SaveAnnotated(photo, annotations, copies[i]);
      found = OfPhoto(photos[i], std::move(reports));
    }
    if (arguments.csv) found.lines = CsvLines(photos[i], results, arguments.known.has_value());
    return found;
  };
  return std::max(status, RunBatch(engine, photos, console, identify));
}

int RunDetect(const Arguments& arguments, Console& console) {
  const std::vector<fs::path> photos = ListAll(arguments);
  const Engine engine = OpenEngine(arguments, Needs::kPhotosOnly, console);
  return RunBatch(engine, photos, console, [&](std::size_t i) {
    std::vector<FaceReport> reports;
    for (const Face& face : engine.Detect(photos[i], Scope(arguments))) {
      reports.emplace_back(DetectedJson(face),
                           std::format("{}; confidence {:.2f}", Locate(face), face.confidence));
    }
    return OfPhoto(photos[i], std::move(reports));
  });
}

int RunEmbed(const Arguments& arguments, Console& console) {
  const std::vector<fs::path> photos = ListAll(arguments);
  const Engine engine = OpenEngine(arguments, Needs::kPhotosOnly, console);
  return RunBatch(engine, photos, console, [&](std::size_t i) {
    std::vector<FaceReport> reports;
    for (const EmbeddedFace& face : engine.Embed(photos[i], Scope(arguments))) {
      FaceReport& report = reports.emplace_back(ToJson(face), Locate(face.face));
      if (!console.json()) report.text += "; " + report.object["embedding"].dump();
    }
    return OfPhoto(photos[i], std::move(reports));
  });
}

}  // namespace likeness::cli
