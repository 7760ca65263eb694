// What a photo shows. None of these opens a door.

#include <array>

#include "core/digest.h"
#include "core/names.h"
#include "server/route.h"
#include "video/source.h"

namespace likeness::server {
namespace {

FaceScope Scope(const Call& call) {
  return call.fields.Flag("main_face").value_or(false) ? FaceScope::kMain : FaceScope::kAll;
}

bool AsksLiveness(const Call& call) { return call.fields.Flag("liveness").value_or(false); }

http::Reply Inspect(const Call& call, const InspectOptions& options) {
  const Inspection found =
      call.engine().Inspect(call.fields.OnePhoto("photo"), Scope(call), options);
  Json faces = Json::array();
  for (const auto& [face, flaw, liveness, crop] : found.faces) {
    Json& object = faces.emplace_back(DetectedJson(face));
    object["flaw"] = TextOrNull(ToString(flaw));
    object.update(ToJson(liveness));
    if (liveness && !liveness->live && !call.admin()) HideScores(object);
    if (!crop.empty()) object["crop"] = ToBase64(crop);
  }
  return JsonReply({{"width", found.width}, {"height", found.height}, {"faces", faces}});
}

http::Reply Detect(const Call& call) {
  const bool crops = call.fields.Flag("crops").value_or(false);
  if (crops && !call.admin())
    throw Error(ErrorCode::kForbidden, "crops need an admin key. Leave them out.");
  return Inspect(call, {.crops = crops});
}

http::Reply CheckLiveness(const Call& call) { return Inspect(call, {.liveness = true}); }

http::Reply Embed(const Call& call) {
  Json faces = Json::array();
  for (const EmbeddedFace& face : call.engine().Embed(call.fields.OnePhoto("photo"), Scope(call)))
    faces.push_back(ToJson(face));
  const ModelInfo& model = call.engine().model();
  return JsonReply({{"model", model.name}, {"digest", model.digest}, {"faces", faces}});
}

http::Reply Identify(const Call& call) {
  Json faces = Json::array();
  for (const Identification& result :
       call.engine().Identify(call.fields.OnePhoto("photo"), Scope(call), {AsksLiveness(call)})) {
    Json& object = faces.emplace_back(ToJson(result));
    object["barred"] = TextOrNull(result.person ? result.person->access.Bar() : "");
    if (!result.person && !call.admin()) HideScores(object);
  }
  return JsonReply({{"faces", faces}});
}

Verification VerifyClaim(const Call& call, const Person& person, bool liveness) {
  const Photo photo = call.fields.OnePhoto("photo", "face");
  Verification result;
  call.service.Claim(person, [&] {
    result = call.engine().VerifyPerson(person.id, photo, {liveness});
    return result.match;
  });
  return result;
}

Json VerificationJson(const Call& call, const Verification& result) {
  Json object = ToJson(result, call.engine().model());
  if (!result.match && !call.admin()) HideScores(object);
  return object;
}

http::Reply Verify(const Call& call) {
  const Fields& fields = call.fields;
  if (fields.Has("person") == fields.Has("reference")) {
    throw Error(ErrorCode::kInvalidArgument,
                "give 'photo', and either a second photo as 'reference' or a name as 'person'.");
  }
  if (fields.Has("reference")) {
    const Photo reference = fields.OnePhoto("reference", "reference_face");
    return JsonReply(VerificationJson(
        call,
        call.engine().Verify(reference, fields.OnePhoto("photo", "face"), {AsksLiveness(call)})));
  }
  const Person person = call.gallery().Find(fields.Need("person"));
  const Verification result = VerifyClaim(call, person, AsksLiveness(call));
  Json object = VerificationJson(call, result);
  object["barred"] = TextOrNull(result.match ? person.access.Bar() : "");
  return JsonReply(object);
}

http::Reply ClaimBadge(const Call& call) {
  Throttle& guesses = call.service.unknown_badges;
  if (const double wait = guesses.Wait(call.key.name, LiveSeconds()); wait > 0)
    throw Later(ErrorCode::kRateLimited, "too many unknown badges came with this key.", wait);
  const std::string door =
      call.fields.Text("door").transform(CanonicalName).value_or(call.key.door);
  const std::optional<Person> holder = call.gallery().HolderOf(call.fields.Need("badge"));

  Json object = {{"decision", "denied"}, {"person", nullptr}, {"id", nullptr}};
  const auto deny = [&](Reason reason, const std::string& detail) {
    object.update({{"reason", ToString(reason)}, {"detail", TextOrNull(detail)}});
    return JsonReply(object);
  };
  if (!holder) {
    guesses.Strike(call.key.name, LiveSeconds());
    return deny(Reason::kUnknown, "unknown_badge");
  }
  if (holder->samples == 0) return deny(Reason::kNotAllowed, "no_photo");
  const Verification result =
      VerifyClaim(call, *holder, call.fields.Flag("liveness").value_or(true));
  object.update(VerificationJson(call, result));
  object.erase("match");
  if (!result.match) return deny(result.reason, "");

  object.update({{"person", holder->name}, {"id", holder->id}});
  // Someone who is limited to some doors is not granted an unnamed one.
  const Access& access = holder->access;
  std::string bar = access.Bar(door);
  if (bar.empty() && door.empty() && !access.doors.empty()) bar = "wrong_door";
  if (!bar.empty()) return deny(Reason::kNotAllowed, bar);
  object.update({{"decision", "granted"}, {"detail", nullptr}});
  return JsonReply(object);
}

}  // namespace

std::span<const Route> FaceRoutes() {
  using enum Needs;
  using enum Lane;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST", "/v1/detect", kRecognise, kFaces, Detect, "photo main_face crops"},
      {"POST", "/v1/liveness", kRecognise, kFaces, CheckLiveness, "photo main_face"},
      {"POST", "/v1/embed", kAdmin, kFaces, Embed, "photo main_face"},
      {"POST", "/v1/identify", kRecognise, kFaces, Identify, "photo main_face liveness"},
      {"POST", "/v1/verify", kRecognise, kFaces, Verify,
       "photo face reference reference_face person liveness"},
      {"POST", "/v1/claims", kRecognise, kFaces, ClaimBadge, "photo face badge door liveness"},
  });
  return kRoutes;
}

}  // namespace likeness::server
