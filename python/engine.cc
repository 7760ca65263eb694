#include "likeness/engine.h"

#include <ranges>

#include "bindings.h"
#include "likeness/evaluate.h"
#include "likeness/upkeep.h"
#include "report/json.h"
#include "wire/events.h"

namespace likeness::python {
namespace {

using Text = std::optional<std::string>;
using MaybePath = std::optional<Path>;
using Rate = std::optional<double>;

// Runs `work` without the GIL.
auto Free(const auto& work) {
  const nb::gil_scoped_release unlocked;
  return work();
}

FaceScope ScopeOf(bool main_face) { return main_face ? FaceScope::kMain : FaceScope::kAll; }

struct GalleryEngine : Engine {
  using Engine::Engine;

  [[nodiscard]] Gallery Open() const { return Gallery(options().gallery, options().key); }
};

// The people who were enrolled, and for each photo that was refused its error's record.
using Batch = std::pair<std::vector<Person>, std::vector<Record>>;

Batch RunBatch(const std::function<void(const std::function<void(const EnrollReport&)>&)>& enroll) {
  std::vector<EnrollReport> reports;
  Free([&] { enroll([&](const EnrollReport& report) { reports.push_back(report); }); });
  Batch batch;
  for (const auto& [name, enrollment, refusals] : reports) {
    if (enrollment) batch.first.push_back(enrollment->person);
    for (const auto& [photo, error] : refusals)
      batch.second.push_back(
          ToRecord({{"photo", photo}, {"person", name}, {"error", ToJson(error)}}));
  }
  return batch;
}

void BindPhotoCalls(nb::class_<Engine>& type) {
  type.def(
          "__init__",
          [](Engine* engine, const Text& model, int threads, Rate rate) {
            Free([&] {
              new (engine) Engine(
                  {.model = model.value_or(""), .threads = threads, .false_accept_rate = rate});
            });
          },
          "model"_a = nb::none(), nb::kw_only(), "threads"_a = 0,
          "false_accept_rate"_a = nb::none())
      .def_prop_ro("model", [](const Engine& engine) { return engine.model().name; })
      .def_prop_ro("uses_fallback_model", &Engine::uses_fallback_model,
                   "Whether it took `dlib` for want of `standard`.")
      .def(
          "detect",
          [](const Engine& engine, const PhotoArgument& photo, bool main_face) {
            return Free(
                [&, read = photo.Read()] { return engine.Detect(read, ScopeOf(main_face)); });
          },
          "photo"_a, nb::kw_only(), "main_face"_a = false, "The faces, largest first.")
      .def(
          "embed",
          [](const Engine& engine, const PhotoArgument& photo, bool main_face) {
            return Free(
                [&, read = photo.Read()] { return engine.Embed(read, ScopeOf(main_face)); });
          },
          "photo"_a, nb::kw_only(), "main_face"_a = false,
          "The faces with their embeddings, largest first.")
      .def(
          "verify",
          [](const Engine& engine, const PhotoArgument& a, const PhotoArgument& b, bool liveness,
             std::pair<int, int> faces) {
            return Free([&, first = a.Read(), second = b.Read()] {
              return engine.Verify(first.WithFace(faces.first), second.WithFace(faces.second),
                                   {liveness});
            });
          },
          "a"_a, "b"_a, nb::kw_only(), "liveness"_a = false, "faces"_a = std::pair(0, 0),
          "Whether the photos show one person. Liveness is asked of `b`. `faces` count from 1; 0 "
          "is the main face.")
      .def(
          "evaluate",
          [](const Engine& engine, const Path& source, const MaybePath& images,
             const MaybePath& groups, const MaybePath& report, bool cache) {
            return ToRecord(Free([&] {
              const Dataset dataset = ReadDataset(
                  source, {.images = images.value_or(""), .groups = groups.value_or("")});
              if (report) CheckReportFile(*report);
              const Evaluation found = Evaluate(engine, dataset,
                                                {.cache = cache ? DefaultCacheFolder() : "",
                                                 .threads = engine.options().threads});
              if (report) WriteReport(found, dataset, *report);
              return ToJson(found, dataset);
            }));
          },
          "source"_a, nb::kw_only(), "images"_a = nb::none(), "groups"_a = nb::none(),
          "report"_a = nb::none(), "cache"_a = true,
          "Error rates on a folder per person or a list, as `likeness evaluate --json` gives "
          "them.");
}

void BindGalleryCalls(nb::class_<GalleryEngine, Engine>& type) {
  using Self = GalleryEngine;
  type.def(
          "__init__",
          [](Self* self, const MaybePath& path, const Text& model, int threads, Rate rate,
             const MaybePath& key_file, const Text& passphrase) {
            Free([&] {
              new (self) Self({.gallery = path.value_or(Gallery::DefaultFile()),
                               .model = model.value_or(""),
                               .threads = threads,
                               .false_accept_rate = rate,
                               .key = {key_file.value_or(""), passphrase.value_or("")}});
            });
          },
          "path"_a = nb::none(), nb::kw_only(), "model"_a = nb::none(), "threads"_a = 0,
          "false_accept_rate"_a = nb::none(), "key_file"_a = nb::none(),
          "passphrase"_a = nb::none())
      .def(
          "enroll",
          [](Self& self, const std::string& name, const PhotoArgument& photo, const nb::args& more,
             bool force, int face) {
            std::vector<Photo> photos = {photo.Read().WithFace(face)};
            for (const nb::handle other : more)
              photos.push_back(PhotoArgument(nb::borrow(other)).Read());
            return Free([&] { return self.Enroll(name, photos, {force}).person; });
          },
          "name"_a, "photo"_a, "more"_a, "force"_a = false, "face"_a = 0,
          nb::sig("def enroll(self, name: str, photo: likeness.photos.Photo, *more: "
                  "likeness.photos.Photo, force: bool = False, face: int = 0) -> Person"),
          "Adds all the photos to a new or known person, or none. `face` is of the first.")
      .def(
          "enroll_folder",
          [](Self& self, const Path& folder, bool force) {
            return RunBatch([&](const auto& report) {
              self.EnrollMany(ListPeoplePhotos(folder), {force}, report);
            });
          },
          "folder"_a, nb::kw_only(), "force"_a = false,
          "Everyone in Name/*.jpg and Name.jpg. Returns the people, and the refusals.")
      .def(
          "import_encodings",
          [](Self& self, const std::vector<std::string>& names, const nb::object& encodings,
             bool force) {
            const Dataset dataset = ToDataset(names, encodings);
            return RunBatch(
                [&](const auto& report) { ImportEncodings(self, dataset, {force}, report); });
          },
          "names"_a, "encodings"_a, nb::kw_only(), "force"_a = false,
          "Those of the face_recognition package, under the model 'dlib'. Returns the people, and "
          "the refusals.")
      .def(
          "identify",
          [](const Self& self, const PhotoArgument& photo, bool main_face, bool liveness) {
            return Free([&, read = photo.Read()] {
              return self.Identify(read, ScopeOf(main_face), {liveness});
            });
          },
          "photo"_a, nb::kw_only(), "main_face"_a = false, "liveness"_a = false,
          "Names each face, or calls it unknown.")
      .def(
          "verify_person",
          [](const Self& self, const std::string& who, const PhotoArgument& photo, bool liveness) {
            return Free(
                [&, read = photo.Read()] { return self.VerifyPerson(who, read, {liveness}); });
          },
          "who"_a, "photo"_a, nb::kw_only(), "liveness"_a = false,
          "Whether it shows that person, given by name or id.")
      .def(
          "people",
          [](const Self& self) {
            const auto people = Attempt([&] { return self.Open().People(); });
            if (!people && people.error().code() != ErrorCode::kGalleryNotFound)
              throw people.error();
            return people.value_or(std::vector<Person>());
          },
          Unlocked())
      .def(
          "find", [](const Self& self, const std::string& who) { return self.Open().Find(who); },
          "who"_a, Unlocked())
      .def(
          "rename",
          [](Self& self, const std::string& who, const std::string& name) {
            return self.Open().Rename(who, name);
          },
          "who"_a, "name"_a, Unlocked())
      .def(
          "set",
          [](Self& self, const std::string& who, const Text& badge, std::optional<bool> suspended,
             const Text& valid_until, const std::optional<std::vector<std::string>>& doors,
             const Text& mode) {
            return self.Open().Set(
                who, {badge, suspended, valid_until, doors, mode.transform(ParseMode)});
          },
          "who"_a, nb::kw_only(), "badge"_a = nb::none(), "suspended"_a = nb::none(),
          "valid_until"_a = nb::none(), "doors"_a = nb::none(), "mode"_a = nb::none(), Unlocked(),
          "Changes their rights at the doors. An empty value clears one.")
      .def(
          "remove", [](Self& self, const std::string& who) { return self.Open().Remove(who); },
          "who"_a, Unlocked(), "Erases them for good. Their history becomes anonymous.")
      .def(
          "events",
          [](Self& self, const std::string& person, const std::string& since,
             std::optional<std::size_t> limit) {
            Json events = Json::array();
            Free([&] {
              self.Open().Events({.person = person, .since = since, .limit = limit},
                                 [&](const Event& event) { events.push_back(LoggedJson(event)); });
            });
            return std::vector(std::from_range, events | std::views::transform(ToRecord));
          },
          nb::kw_only(), "person"_a = "", "since"_a = "", "limit"_a = nb::none(),
          "The gates' decisions, oldest first.")
      .def(
          "backup",
          [](const Self& self, const Path& file, bool replace) {
            BackUpGallery(self.options().gallery, file, replace);
          },
          "file"_a, nb::kw_only(), "replace"_a = false, Unlocked());
}

}  // namespace

void BindEngine(nb::module_& module) {
  nb::class_<Engine> engine(
      module, "Engine",
      "Finds and compares faces under one model pack. Safe to share between threads.");
  BindPhotoCalls(engine);
  nb::class_<GalleryEngine, Engine> gallery(
      module, "Gallery",
      "An engine with enrolled people, in a file or at a postgresql:// address; by default the "
      "command line's.");
  BindGalleryCalls(gallery);

  module.def(
      "get_model",
      [](const std::string& name, const Text& source) {
        ModelLibrary().Get(name, source.value_or(""));
      },
      "name"_a = "standard", nb::kw_only(), "source"_a = nb::none(), Unlocked(),
      "Downloads and installs a published pack, or takes its files from the folder or mirror "
      "`source`.");
  module.def(
      "evaluate_embeddings",
      [](const nb::object& embeddings, const std::vector<std::string>& names, const Text& metric) {
        const Dataset dataset = ToDataset(names, embeddings);
        return ToRecord(Free([&] {
          return ToJson(Evaluate(dataset, {.metric = metric.transform(ParseMetric)}), dataset);
        }));
      },
      "embeddings"_a, "names"_a, nb::kw_only(), "metric"_a = nb::none(),
      "Error rates of embeddings from any source, by default by their cosine.");
}

}  // namespace likeness::python
