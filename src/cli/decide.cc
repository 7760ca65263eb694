// verify and enroll: the commands that take one face from each photo.

#include <format>
#include <ranges>
#include <set>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/faces.h"
#include "likeness/upkeep.h"

namespace likeness::cli {
namespace {

[[noreturn]] void Refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

// A lone --face is for the one photo that needs it.
std::vector<Photo> ChooseFaces(const Engine& engine, std::vector<Photo> photos,
                               const std::vector<int>& faces) {
  if (faces.empty()) return photos;
  if (faces.size() == photos.size()) {
    for (std::size_t i = 0; i < photos.size(); ++i) photos[i] = photos[i].WithFace(faces[i]);
    return photos;
  }
  std::vector<Photo*> contested;
  std::vector<Photo*> crowded;
  for (Photo& photo : photos) {
    photo = photo.Loaded();
    if (engine.Detect(photo).size() < 2) continue;
    crowded.push_back(&photo);
    const std::vector<Face> main = engine.Detect(photo, FaceScope::kMain);
    if (!main.empty() && main[0].contested) contested.push_back(&photo);
  }
  const std::vector<Photo*>& meant = contested.empty() ? crowded : contested;
  if (faces == std::vector{1} && meant.empty()) return photos;
  if (faces.size() != 1 || meant.size() != 1) {
    Refuse(
        std::format("it is unclear which photo --face is for. Give a number for each of the {} "
                    "photos, as in --face 2,1; 0 is a photo's main face.",
                    photos.size()));
  }
  *meant[0] = meant[0]->WithFace(faces[0]);
  return photos;
}

int PrintVerification(const Verification& result, const Engine& engine, Findings tracks,
                      Console& console) {
  Json object = ToJson(result, engine.model());
  object.update(tracks.object);
  tracks.lines.push_back(std::format("{}: {} {:.3f} ({}){}", result.match ? "Match" : "No match",
                                     result.distance ? "distance" : "score",
                                     result.distance.value_or(result.score),
                                     Describe(result.threshold), Remark(result.liveness)));
  console.Print(object, tracks.lines);
  return result.match ? kDone : kNoMatch;
}

void PrintEnrollment(const Enrollment& enrollment, Console& console) {
  const Person& person = enrollment.person;
  console.Print(
      ToJson(enrollment),
      {enrollment.added == 0
           ? std::format("{}: already enrolled ({})", person.name, Count(person.samples, "photo"))
           : std::format("{}: enrolled {} ({} in all)", person.name,
                         Count(enrollment.added, "photo"), person.samples)});
}

using EnrollObserver = std::function<void(const EnrollReport&)>;

// Prints what `enroll` makes of each of so many people.
int EnrollEach(std::size_t people, Console& console,
               const std::function<void(const EnrollObserver&)>& enroll) {
  std::size_t done = 0;
  std::size_t enrolled = 0;
  std::size_t refused = 0;
  const auto report = [&](const EnrollReport& outcome) {
    for (const auto& [photo, error] : outcome.refusals) {
      console.Fail(error, {{"photo", photo}, {"person", outcome.name}});
    }
    refused += outcome.refusals.size();
    if (outcome.enrollment) {
      PrintEnrollment(*outcome.enrollment, console);
      ++enrolled;
    }
    console.ShowProgress(++done, people);
  };
  enroll(report);
  console.Note(std::format("enrolled {} of {}; refused {}.", Count(enrolled, ""),
                           Count(people, "person", "people"), Count(refused, "photo")));
  return refused == 0 ? kDone : kFailed;
}

}  // namespace

int RunVerify(const Arguments& arguments, Console& console) {
  if (arguments.photos.size() != (arguments.person ? 1 : 2)) {
    Refuse("give two photos, or --person NAME and one photo. Run `likeness verify --help`.");
  }
  const Engine engine =
      OpenEngine(arguments, arguments.person ? Needs::kGallery : Needs::kPhotosOnly, console);
  if (arguments.person && IsVideo(arguments.photos[0])) {
    if (!arguments.faces.empty()) Refuse("every face in a video is tried. Leave out --face.");
    if (arguments.threshold) Refuse("a video is judged by an error rate. Leave out --threshold.");
    const std::string& video = arguments.photos[0];
    const auto [overall, tracks] =
        VerifyVideo(engine, *arguments.person, video, {arguments.liveness}, console.progress());
    return PrintVerification(overall, engine, OfVideo(video, tracks), console);
  }
  const std::vector<Photo> photos =
      ChooseFaces(engine, {arguments.photos.begin(), arguments.photos.end()}, arguments.faces);
  VerifyOptions options = {arguments.liveness};
  if (arguments.threshold) options.raw = {arguments.metric, *arguments.threshold};
  return PrintVerification(arguments.person
                               ? engine.VerifyPerson(*arguments.person, photos[0], options)
                               : engine.Verify(photos[0], photos[1], options),
                           engine, {Json::object()}, console);
}

int RunImportEncodings(const Arguments& arguments, Console& console) {
  const Dataset encodings = ReadDataset(arguments.file, arguments.dataset);
  EngineOptions options = arguments.engine;
  if (options.model.empty()) options.model = "dlib";
  Engine engine = OpenEngine({.engine = options}, Needs::kGallery, console);
  const std::set names(std::from_range,
                       encodings.items | std::views::transform(&Dataset::Item::person));
  return EnrollEach(names.size(), console, [&](const EnrollObserver& report) {
    ImportEncodings(engine, encodings, {arguments.force}, report);
  });
}

int RunEnroll(const Arguments& arguments, Console& console) {
  if (arguments.from) {
    const std::vector<PersonPhotos> people = ListPeoplePhotos(*arguments.from);
    Engine engine = OpenEngine(arguments, Needs::kGallery, console);
    return EnrollEach(people.size(), console, [&](const EnrollObserver& report) {
      engine.EnrollMany(people, {arguments.force}, report);
    });
  }
  if (arguments.staff_list) return RunEnrollStaff(*arguments.staff_list, arguments, console);
  std::vector<Photo> photos;
  for (const std::string& path : arguments.photos) {
    for (const std::filesystem::path& photo : ListPhotos(path)) photos.emplace_back(photo);
  }
  if (photos.empty() && !arguments.camera) {
    Refuse(
        "give a name and a photo or --camera; or --from DIR; or --csv FILE. Run `likeness enroll "
        "--help`.");
  }
  Engine engine = OpenEngine(arguments, Needs::kGallery, console);
  if (arguments.camera) photos = {TakePhoto(engine, *arguments.camera)};
  photos = ChooseFaces(engine, std::move(photos), arguments.faces);
  PrintEnrollment(engine.Enroll(arguments.name, photos, {arguments.force}), console);
  return kDone;
}

}  // namespace likeness::cli
