// identify, detect and embed: the commands that report every face of many photos.

#include <cmath>
#include <format>
#include <functional>
#include <map>

#include "cli/commands.h"
#include "cli/common.h"
#include "likeness/annotate.h"

namespace likeness::cli {
namespace {

namespace fs = std::filesystem;

// One face, in both forms.
struct FaceReport {
  Json object;
  std::string text;
};

FaceReport Locate(const Face& face) {
  const auto [x, y, width, height] = face.box;
  const long left = std::lround(x);
  const long top = std::lround(y);
  // Rounding never takes the box past the photo's edge.
  const long wide = std::min(std::lround(width), std::lround(x + width) - left);
  const long high = std::min(std::lround(height), std::lround(y + height) - top);
  FaceReport report = {{{"box", {left, top, wide, high}}},
                       std::format("{} x {} at x={}, y={}", wide, high, left, top)};
  if (face.contested) {
    report.object["contested"] = true;
    report.text += ", not clearly the main face";
  }
  return report;
}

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
             const std::function<std::vector<FaceReport>(std::size_t)>& work) {
  int status = kDone;
  const auto print = [&](std::size_t i, Outcome<std::vector<FaceReport>> outcome) {
    const std::string photo = photos[i];
    if (outcome.error) {
      console.Fail(*outcome.error, {{"photo", photo}});
      status = kFailed;
    } else {
      Json object = {{"photo", photo}, {"faces", Json::array()}};
      Lines lines;
      for (FaceReport& face : outcome.value) {
        object["faces"].push_back(std::move(face.object));
        lines.push_back(std::format("{}: face {}: {}", photo, lines.size() + 1, face.text));
      }
      if (lines.empty()) lines.push_back(photo + ": no face");
      console.Print(object, lines);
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

std::string Label(const Identification& result) {
  if (result.person) return result.person->name;
  return result.reason == Reason::kAmbiguous ? "unknown (ambiguous)" : "unknown";
}

FaceReport Report(const Identification& result) {
  FaceReport report = Locate(result.face);
  Json& object = report.object;
  object["person"] = result.person ? Json(result.person->name) : Json();
  object["score"] = result.score ? Json(RoundedScore(*result.score)) : Json();
  object.update(ToJson(result.threshold));
  object["reason"] = ToString(result.reason);
  object["id"] = result.person ? Json(result.person->id) : Json();
  const std::string evidence =
      result.score ? std::format("score {:.3f} ({})", *result.score, Describe(result.threshold))
                   : "nobody is enrolled";
  report.text = std::format("{}; {}; {}", Label(result), report.text, evidence);
  return report;
}

}  // namespace

int RunIdentify(const Arguments& arguments, Console& console) {
  const std::vector<fs::path> photos = ListAll(arguments);
  const Engine engine = OpenEngine(arguments, Needs::kGallery, console);
  engine.PrepareToIdentify();
  std::vector<fs::path> copies;
  if (!arguments.output_folder.empty()) copies = NameCopies(photos, arguments.output_folder);
  return RunBatch(engine, photos, console, [&](std::size_t i) {
    const Photo photo = Photo(photos[i]).Loaded();
    std::vector<FaceReport> reports;
    std::vector<Annotation> annotations;
    for (const Identification& result : engine.Identify(photo, Scope(arguments))) {
      reports.push_back(Report(result));
      annotations.push_back({result.face.box, Label(result), result.person.has_value()});
    }
    if (!copies.empty()) SaveAnnotated(photo, annotations, copies[i]);
    return reports;
  });
}

int RunDetect(const Arguments& arguments, Console& console) {
  const std::vector<fs::path> photos = ListAll(arguments);
  const Engine engine = OpenEngine(arguments, Needs::kPhotosOnly, console);
  return RunBatch(engine, photos, console, [&](std::size_t i) {
    std::vector<FaceReport> reports;
    for (const Face& face : engine.Detect(photos[i], Scope(arguments))) {
      FaceReport& report = reports.emplace_back(Locate(face));
      for (const auto [x, y] : face.landmarks) {
        report.object["landmarks"].push_back({Rounded(x, 1), Rounded(y, 1)});
      }
      report.object["confidence"] = Rounded(face.confidence, 3);
      report.text += std::format("; confidence {:.2f}", face.confidence);
    }
    return reports;
  });
}

int RunEmbed(const Arguments& arguments, Console& console) {
  const std::vector<fs::path> photos = ListAll(arguments);
  const Engine engine = OpenEngine(arguments, Needs::kPhotosOnly, console);
  return RunBatch(engine, photos, console, [&](std::size_t i) {
    std::vector<FaceReport> reports;
    for (const EmbeddedFace& face : engine.Embed(photos[i], Scope(arguments))) {
      FaceReport& report = reports.emplace_back(Locate(face.face));
      Json& values = report.object["embedding"];
      for (const float value : face.embedding) values.push_back(Rounded(value, 7));
      if (!console.json()) report.text += "; " + values.dump();
    }
    return reports;
  });
}

}  // namespace likeness::cli
