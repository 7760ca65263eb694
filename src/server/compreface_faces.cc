// CompreFace's recognition, detection and verification.

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "engine/parts.h"
#include "server/compreface.h"
#include "video/source.h"

namespace likeness::server {
namespace {

// Its clients hold this against limits of their own, so it carries our decision: 0 for a refusal,
// and for a match from 0.9 at the threshold towards 1.
double SimilarityOf(const Call& call, bool match, float score, const Threshold& threshold) {
  if (!match) return 0;
  const double lead =
      (score - threshold.score) / (2 * call.engine().parts().judge.rule().ClearLead());
  return Rounded(0.9 + (0.1 * std::tanh(lead)), 5);
}

double SimilarityOf(const Call& call, const Verification& result) {
  return SimilarityOf(call, result.match, result.score, result.threshold);
}

// Clients open doors on a name, and know nothing of suspensions.
Json SubjectOf(const Call& call, const EmbeddedFace& face) {
  const Identification result = call.engine().Identify(face);
  const bool named = result.person && result.person->access.Bar().empty();
  return {{"subject", named ? result.person->name : kUnknownSubject},
          {"similarity", SimilarityOf(call, named, result.score.value_or(0), result.threshold)}};
}

void CheckPredictionCount(const Call& call) {
  const auto count = call.fields.Whole("prediction_count", INT32_MIN, INT32_MAX).value_or(1);
  if (count < 1 && count != -1)
    throw CompreFaceError(400, 12, "'prediction_count' is under 1. Give 1 or more, or -1.");
}

bool Wants(const Call& call, const char* plugin) {
  const auto plugins = call.fields.List("face_plugins");
  return plugins && std::ranges::contains(*plugins, plugin);
}

struct Seen {
  EmbeddedFace face;
  Json object;
};

enum class Purpose : std::uint8_t { kDetect, kSearch, kTarget, kSource };

std::vector<Seen> See(const Call& call, const std::string& field, Purpose purpose) {
  const Photo photo = ImageOf(call, field);
  const FaceScope scope =
      call.fields.Flag("detect_faces").value_or(true) ? FaceScope::kAll : FaceScope::kMain;
  const bool embeddings = call.admin() && Wants(call, "calculator");
  const double started = LiveSeconds();
  std::vector<EmbeddedFace> faces;
  if (purpose == Purpose::kDetect && !embeddings) {
    for (const Face& face : call.engine().Detect(photo, scope)) faces.push_back({face});
  } else {
    faces = call.engine().Embed(photo, scope, {.mirror = purpose >= Purpose::kTarget});
  }
  const double milliseconds = Rounded(1000 * (LiveSeconds() - started), 1);

  std::vector<Face> places(faces.size());
  std::ranges::transform(faces, places.begin(), &EmbeddedFace::face);
  const auto limit = call.fields.Whole("limit", 0, INT32_MAX).value_or(0);
  std::vector<Seen> seen;
  for (const int i : ProbableFaces(call, places, purpose == Purpose::kSource)) {
    if (limit > 0 && std::ssize(seen) == limit) break;
    const Face& face = places[i];
    const auto [x, y, width, height] = ToJson(face).at("box").get<std::array<int, 4>>();
    Json object = {{"box",
                    {{"probability", Probability(face)},
                     {"x_max", x + width},
                     {"y_max", y + height},
                     {"x_min", x},
                     {"y_min", y}}}};
    if (Wants(call, "landmarks")) {
      for (const Point& point : face.landmarks)
        object["landmarks"].push_back({std::lround(point.x), std::lround(point.y)});
    }
    if (embeddings) object["embedding"] = ToJson(faces[i]).at("embedding");
    if (call.fields.Flag("status").value_or(false))
      object["execution_time"] = {{"detector", milliseconds}};
    seen.push_back({std::move(faces[i]), std::move(object)});
  }
  return seen;
}

Json WithVersions(const Call& call, Json object) {
  const std::string version = "likeness." + call.engine().model().name;
  if (call.fields.Flag("status").value_or(false))
    object["plugins_versions"] = {{"detector", version}, {"calculator", version}};
  return object;
}

http::Reply Results(const Call& call, const Json& results) {
  return JsonReply(WithVersions(call, {{"result", results}}));
}

EmbeddedFace FromVector(const Call& call, const nlohmann::json& values) {
  const ModelInfo& model = call.engine().model();
  const auto usable = [](const nlohmann::json& value) {
    return value.is_number() && std::abs(value.get<double>()) < 1e6;
  };
  const auto counts = [](const nlohmann::json& value) {
    return std::abs(value.get<double>()) > 1e-6;
  };
  if (!values.is_array() || std::ssize(values) != model.dimensions ||
      !std::ranges::all_of(values, usable) || std::ranges::none_of(values, counts)) {
    throw CompreFaceError(
        400, 37,
        std::format(
            "an embedding is not {} numbers from this server. Get it with face_plugins=calculator.",
            model.dimensions));
  }
  return {.embedding = values.get<std::vector<float>>(), .digest = model.digest};
}

const nlohmann::json& ListOf(const Call& call, const char* field) {
  const nlohmann::json& body = call.fields.json();
  if (body.contains(field) && body[field].is_array() && !body[field].empty()) return body[field];
  throw CompreFaceError(400, 26,
                        std::format("'{}' is missing or empty. Send it as a list in JSON.", field));
}

// For each of the embeddings in `field`, the embedding and what `judge` says of it.
http::Reply ForEmbeddings(const Call& call, const char* field, const char* answer,
                          const std::function<Json(const EmbeddedFace&)>& judge) {
  Json results = Json::array();
  for (const nlohmann::json& values : ListOf(call, field)) {
    const Json verdict = judge(FromVector(call, values));
    results.push_back({{"embedding", Json(values)}, {answer, verdict}});
  }
  return JsonReply({{"result", results}});
}

Person OwnerOfImage(const Call& call) {
  const Outcome<OwnedSample> found = FindExample(call);
  if (found) return found->person;
  throw CompreFaceError(404, 11, found.error().what());
}

double SimilarityTo(const Call& call, const Person& person, const EmbeddedFace& face) {
  return person.access.Bar().empty()
             ? SimilarityOf(call, call.engine().VerifyPerson(person.id, face))
             : 0;
}

http::Reply Recognize(const Call& call) {
  CheckPredictionCount(call);
  Json results = Json::array();
  for (auto& [face, object] : See(call, "file", Purpose::kSearch)) {
    object["subjects"] = Json::array({SubjectOf(call, face)});
    results.push_back(std::move(object));
  }
  return Results(call, results);
}

http::Reply DetectFaces(const Call& call) {
  Json results = Json::array();
  for (Seen& seen : See(call, "file", Purpose::kDetect)) results.push_back(std::move(seen.object));
  return Results(call, results);
}

http::Reply VerifyAgainstImage(const Call& call) {
  const Person person = OwnerOfImage(call);
  Json results = Json::array();
  call.service.Claim(person, [&] {
    bool any = false;
    for (auto& [face, object] : See(call, "file", Purpose::kSearch)) {
      const double similarity = SimilarityTo(call, person, face);
      any = any || similarity > 0;
      object.update({{"similarity", similarity},
                     {"subject", similarity > 0 ? person.name : kUnknownSubject}});
      results.push_back(std::move(object));
    }
    return any;
  });
  return Results(call, results);
}

http::Reply VerifyImages(const Call& call) {
  const Seen source = See(call, "source_image", Purpose::kSource).front();
  Json matches = Json::array();
  for (auto& [face, object] : See(call, "target_image", Purpose::kTarget)) {
    const bool comparable = source.face.flaw == Flaw::kNone || face.flaw == Flaw::kNone;
    object["similarity"] =
        comparable ? SimilarityOf(call, call.engine().Verify(source.face, face)) : 0.0;
    matches.push_back(std::move(object));
  }
  const Json result =
      WithVersions(call, {{"source_image_face", source.object}, {"face_matches", matches}});
  return JsonReply({{"result", Json::array({result})}});
}

http::Reply RecognizeEmbeddings(const Call& call) {
  CheckPredictionCount(call);
  return ForEmbeddings(call, "embeddings", "similarities", [&](const EmbeddedFace& face) {
    return Json::array({SubjectOf(call, face)});
  });
}

http::Reply VerifyEmbeddingsAgainstImage(const Call& call) {
  const Person person = OwnerOfImage(call);
  return ForEmbeddings(call, "embeddings", "similarity",
                       [&](const EmbeddedFace& face) { return SimilarityTo(call, person, face); });
}

http::Reply VerifyEmbeddings(const Call& call) {
  const EmbeddedFace source = FromVector(call, ListOf(call, "source"));
  return ForEmbeddings(call, "targets", "similarity", [&](const EmbeddedFace& face) {
    return SimilarityOf(call, call.engine().Verify(source, face));
  });
}

}  // namespace

// No error rate holds for a made-up embedding, so those need an admin key.
std::span<const Route> CompreFaceFaceRoutes() {
  using enum Needs;
  using enum Lane;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST", "/api/v1/recognition/recognize", kRecognise, kFaces, Recognize},
      {"POST", "/api/v1/recognition/faces/{id}/verify", kRecognise, kFaces, VerifyAgainstImage},
      {"POST", "/api/v1/detection/detect", kRecognise, kFaces, DetectFaces},
      {"POST", "/api/v1/verification/verify", kRecognise, kFaces, VerifyImages},
      {"POST", "/api/v1/recognition/embeddings/recognize", kAdmin, kFaces, RecognizeEmbeddings},
      {"POST", "/api/v1/recognition/embeddings/faces/{id}/verify", kAdmin, kFaces,
       VerifyEmbeddingsAgainstImage},
      {"POST", "/api/v1/verification/embeddings/verify", kAdmin, kFaces, VerifyEmbeddings},
  });
  return kRoutes;
}

}  // namespace likeness::server
