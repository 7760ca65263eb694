// People and their samples.

#include <array>
#include <ranges>

#include "server/route.h"

namespace likeness::server {
namespace {

AccessChange AccessOf(const Fields& fields) {
  // An empty value, as from a variable that is unset, must not lift a limit.
  const auto unless_none = [](const std::string& text) {
    if (text.empty())
      throw Error(ErrorCode::kInvalidArgument, "a value is empty. To clear one, give \"none\".");
    return text == "none" ? "" : text;
  };
  std::optional doors = fields.List("doors");
  if (doors && doors->empty())
    throw Error(ErrorCode::kInvalidArgument, "'doors' is empty. For every door, give \"all\".");
  if (doors && *doors == std::vector<std::string>{"all"}) doors->clear();
  return {.badge = fields.Text("badge").transform(unless_none),
          .suspended = fields.Flag("suspended"),
          .valid_until = fields.Text("valid_until").transform(unless_none),
          .doors = doors,
          .mode = fields.Text("mode").transform(ParseMode)};
}

http::Reply ListPeople(const Call& call) {
  const std::vector<Person> people = call.gallery().People(call.fields.Text("search").value_or(""));
  Json page = Json::array();
  for (const Person& person :
       people | std::views::drop(call.fields.Whole("offset", 0, INT32_MAX).value_or(0)) |
           std::views::take(call.fields.Whole("limit", 0, 1000).value_or(100))) {
    page.push_back(ToJson(person));
  }
  return JsonReply({{"people", page}, {"total", people.size()}});
}

http::Reply EnrollAs(const Call& call, const std::string& who, bool known) {
  const Enrollment enrollment = call.engine().Enroll(
      who, call.fields.Photos("photo", "face"), {call.fields.Flag("force").value_or(false), known});
  Json object = ToJson(enrollment);
  object["sample_ids"] = enrollment.samples;
  return JsonReply(object, enrollment.added > 0 ? 201 : 200);
}

http::Reply AddPerson(const Call& call) {
  const Fields& fields = call.fields;
  if (!fields.Has("badge")) return EnrollAs(call, fields.Need("name"), false);
  if (fields.Has("photo")) {
    throw Error(
        ErrorCode::kInvalidArgument,
        "give a photo or a badge. To have both, enrol the photo and then PATCH the person.");
  }
  return JsonReply(ToJson(call.gallery().Add(
                       fields.Need("name"), {.badge = fields.Need("badge"), .mode = Mode::kBadge})),
                   201);
}

http::Reply AddSamples(const Call& call) { return EnrollAs(call, call.target, true); }

http::Reply ShowPerson(const Call& call) {
  const Gallery gallery = call.gallery();
  const Person person = gallery.Find(call.target);
  Json object = ToJson(person);
  Json& samples = object["enrolments"] = Json::array();
  for (const SampleInfo& sample : gallery.Samples(person.id)) samples.push_back(ToJson(sample));
  return JsonReply(object);
}

http::Reply ChangePerson(const Call& call) {
  return JsonReply(
      ToJson(call.gallery().Set(call.target, AccessOf(call.fields), call.fields.Text("name"))));
}

http::Reply RemovePerson(const Call& call) {
  return JsonReply(ToJson(call.gallery().Remove(call.target)));
}

http::Reply SampleCrop(const Call& call) {
  std::string crop = call.gallery().FindSample(call.target).sample.crop;
  if (crop.empty()) throw Error(ErrorCode::kNotFound, "no picture is kept of this sample.");
  return {200, "image/jpeg", std::move(crop)};
}

http::Reply RemoveSample(const Call& call) {
  Gallery gallery = call.gallery();
  const std::string owner = gallery.FindSample(call.target).person.id;
  gallery.RemoveSamples({&call.target, 1});
  return JsonReply(ToJson(gallery.Find(owner)));
}

}  // namespace

std::span<const Route> PeopleRoutes() {
  using enum Needs;
  using enum Lane;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"GET", "/v1/people", kAdmin, kLists, ListPeople, "search offset limit"},
      {"POST", "/v1/people", kAdmin, kEnrolments, AddPerson, "name photo face force badge"},
      {"GET", "/v1/people/{who}", kAdmin, kLists, ShowPerson},
      {"PATCH", "/v1/people/{who}", kAdmin, kEdits, ChangePerson,
       "name suspended badge valid_until doors mode"},
      {"DELETE", "/v1/people/{who}", kAdmin, kEdits, RemovePerson},
      {"POST", "/v1/people/{who}/samples", kAdmin, kEnrolments, AddSamples, "photo face force"},
      {"GET", "/v1/samples/{id}", kAdmin, kLists, SampleCrop},
      {"DELETE", "/v1/samples/{id}", kAdmin, kEdits, RemoveSample},
  });
  return kRoutes;
}

}  // namespace likeness::server
