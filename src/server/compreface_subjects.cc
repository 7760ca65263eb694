// CompreFace's subjects and their examples: our people and their samples.

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "core/names.h"
#include "server/compreface.h"

namespace likeness::server {
namespace {

// By name alone, since a subject such as "7" is no staff id.
std::optional<Person> FindSubject(const Gallery& gallery, const std::string& name) {
  const std::vector<Person> people = gallery.Named(name);
  if (people.empty()) return std::nullopt;
  return people.size() == 1 ? people.front() : gallery.Find(name);  // Which says that it is shared.
}

Person NeedSubject(const Gallery& gallery, const std::string& name) {
  if (std::optional<Person> person = FindSubject(gallery, name)) return *person;
  throw Error(ErrorCode::kUnknownPerson,
              std::format("no subject is called '{}'. List them.", name));
}

std::string NewSubjectName(const Call& call) {
  if (!call.fields.Has("subject"))
    throw CompreFaceError(400, 33, "'subject' is missing. Give the person's name.");
  std::string name = CanonicalName(call.fields.Need("subject"));
  if (Caseless(name) != kUnknownSubject) return name;
  throw Error(ErrorCode::kInvalidName, "'unknown' stands for every stranger. Choose another name.");
}

// The one in the query, or everyone.
std::vector<Person> ChosenSubjects(const Call& call, const Gallery& gallery) {
  const std::string name = call.fields.Text("subject").value_or("");
  if (name.empty()) return gallery.People();
  return FindSubject(gallery, name) ? gallery.Named(name) : std::vector<Person>();
}

Json ExampleJson(const std::string& id, const Person& person) {
  return {{"image_id", id}, {"subject", person.name}};
}

http::Reply AddExample(const Call& call) {
  const std::string name = NewSubjectName(call);
  const Photo photo = ImageOf(call, "file");
  const int face = ProbableFaces(call, call.engine().Detect(photo), true).front() + 1;
  const Gallery gallery = call.gallery();
  const std::optional<Person> known = FindSubject(gallery, name);
  if (!known && Attempt([&] { return gallery.Find(name).name; }).value_or(name) != name)
    throw Error(ErrorCode::kNameTaken,
                std::format("'{}' is someone's id. Choose another name.", name));
  const Enrollment enrollment = call.engine().Enroll(
      known ? known->id : name, {photo.WithFace(face)}, {.known = known.has_value()});
  return JsonReply(ExampleJson(enrollment.samples.front(), enrollment.person), 201);
}

http::Reply ListExamples(const Call& call) {
  const std::int64_t page = call.fields.Whole("page", 0, INT32_MAX).value_or(0);
  const std::int64_t size = call.fields.Whole("size", 1, INT32_MAX).value_or(20);
  const Gallery gallery = call.gallery();
  Json faces = Json::array();
  std::int64_t total = 0;
  for (const Person& person : ChosenSubjects(call, gallery)) {
    const std::int64_t skipped = std::max<std::int64_t>((page * size) - total, 0);
    total += static_cast<std::int64_t>(person.samples);
    if (total <= page * size || std::ssize(faces) == size) continue;
    for (const SampleInfo& sample : gallery.Samples(person.id) | std::views::drop(skipped) |
                                        std::views::take(size - std::ssize(faces)))
      faces.push_back(ExampleJson(sample.id, person));
  }
  return JsonReply({{"faces", faces},
                    {"page_number", page},
                    {"page_size", size},
                    {"total_pages", (total + size - 1) / size},
                    {"total_elements", total}});
}

http::Reply DeleteExamples(const Call& call) {
  Gallery gallery = call.gallery();
  std::vector<std::string> ids;
  for (const Person& person : ChosenSubjects(call, gallery)) {
    for (const SampleInfo& sample : gallery.Samples(person.id)) ids.push_back(sample.id);
  }
  return JsonReply({{"deleted", gallery.RemoveSamples(ids).size()}});
}

http::Reply DeleteExample(const Call& call) {
  const std::vector<OwnedSample> removed = call.gallery().RemoveSamples({&call.target, 1});
  if (removed.empty()) throw CompreFaceError(404, 11, "no example has that id. List them.");
  return JsonReply(ExampleJson(call.target, removed.front().person));
}

http::Reply DeleteListedExamples(const Call& call) {
  const nlohmann::json& ids = call.fields.json();
  if (!ids.is_array() || !std::ranges::all_of(ids, &nlohmann::json::is_string))
    throw CompreFaceError(400, 26, "the body is not a JSON list of ids. Send one.");
  Json removed = Json::array();
  for (const auto& [person, sample] :
       call.gallery().RemoveSamples(ids.get<std::vector<std::string>>()))
    removed.push_back(ExampleJson(sample.id, person));
  return JsonReply(removed);
}

http::Reply ExampleImage(const Call& call) {
  const Outcome<OwnedSample> found = FindExample(call);
  return {200, "application/octet-stream", found ? found->sample.crop : ""};
}

http::Reply ListSubjects(const Call& call) {
  Json names = Json::array();
  for (const Person& person : call.gallery().People()) names.push_back(person.name);
  return JsonReply({{"subjects", names}});
}

http::Reply AddSubject(const Call& call) {
  const std::string name = NewSubjectName(call);
  Gallery gallery = call.gallery();
  for (const Person& person : gallery.People(name)) {
    if (Caseless(person.name) == Caseless(name))
      throw Error(
          ErrorCode::kNameTaken,
          std::format("the subject '{}' already exists. Choose another name.", person.name));
  }
  return JsonReply({{"subject", gallery.Add(name, {}).name}}, 201);
}

http::Reply RenameSubject(const Call& call) {
  const std::string name = NewSubjectName(call);
  Gallery gallery = call.gallery();
  const Person person = NeedSubject(gallery, call.target);
  if (const std::optional<Person> other = FindSubject(gallery, name)) {
    call.engine().Merge(person.id, other->id);
  } else {
    gallery.Rename(person.id, name);
  }
  return JsonReply({{"updated", name != person.name}});
}

http::Reply DeleteSubject(const Call& call) {
  Gallery gallery = call.gallery();
  return JsonReply({{"subject", gallery.Remove(NeedSubject(gallery, call.target).id).name}});
}

http::Reply DeleteSubjects(const Call& call) {
  return JsonReply({{"deleted", call.gallery().RemoveEveryone()}});
}

}  // namespace

std::span<const Route> CompreFaceSubjectRoutes() {
  using enum Needs;
  using enum Lane;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST", "/api/v1/recognition/faces", kAdmin, kEnrolments, AddExample},
      {"GET", "/api/v1/recognition/faces", kAdmin, kLists, ListExamples},
      {"DELETE", "/api/v1/recognition/faces", kAdmin, kEdits, DeleteExamples, "subject"},
      {"DELETE", "/api/v1/recognition/faces/{id}", kAdmin, kEdits, DeleteExample},
      {"POST", "/api/v1/recognition/faces/delete", kAdmin, kEdits, DeleteListedExamples},
      {"GET", "/api/v1/recognition/faces/{id}/img", kAdmin, kLists, ExampleImage},
      {"GET", "/api/v1/recognition/subjects", kAdmin, kLists, ListSubjects},
      {"POST", "/api/v1/recognition/subjects", kAdmin, kEdits, AddSubject},
      {"PUT", "/api/v1/recognition/subjects/{name}", kAdmin, kEdits, RenameSubject},
      {"DELETE", "/api/v1/recognition/subjects/{name}", kAdmin, kEdits, DeleteSubject},
      {"DELETE", "/api/v1/recognition/subjects", kAdmin, kEdits, DeleteSubjects},
  });
  return kRoutes;
}

}  // namespace likeness::server
