// What CompreFace's routes share.

#include "server/compreface.h"

#include <cmath>
#include <format>

#include "core/digest.h"
#include "server/guard.h"

namespace likeness::server {
namespace {

std::pair<int, int> StatusAndNumber(const http::Request& request, ErrorCode code, int status) {
  switch (code) {
    using enum ErrorCode;
    case kKeyNeeded:
      if (SecretOf(request).empty()) return {400, 20};
      return IsRandomId(SecretOf(request)) ? std::pair(404, 10) : std::pair(400, 26);
    case kForbidden:
      return request.method == "GET" || request.method == "OPTIONS" ? std::pair(403, 0)
                                                                    : std::pair(405, 32);
    case kNoFace:
      return {400, 28};
    case kAmbiguousFace:
      return {400, 31};
    case kUnreadableImage:
      return {400, 21};
    case kInvalidName:
    case kPoorImage:
    case kWrongPerson:
    case kDuplicatePerson:
    case kAmbiguousPerson:
      return {400, 26};
    case kInvalidArgument:
      return {400, 36};
    case kNameTaken:
      return {400, 43};
    case kUnknownPerson:
      return {404, 42};
    default:
      return {status, status == 500 ? 41 : 0};
  }
}

}  // namespace

http::Reply CompreFaceFailure(const http::Request& request, const std::exception& failure,
                              const Error& error, int status) {
  const auto* own = dynamic_cast<const CompreFaceError*>(&failure);
  const auto [their_status, number] = own != nullptr
                                          ? std::pair(own->status(), own->number())
                                          : StatusAndNumber(request, error.code(), status);
  const char* message =
      error.code() == ErrorCode::kNoFace ? "No face is found in the given image" : error.what();
  return JsonReply({{"message", message}, {"code", number}}, their_status);
}

std::string MendQuery(const std::string& query) {
  std::string mended = query;
  for (const char* option : {"det_prob_threshold", "prediction_count", "face_plugins", "status"}) {
    if (const std::size_t at = mended.rfind(std::format("?{}=", option)); at != std::string::npos)
      mended[at] = '&';
  }
  return mended;
}

Outcome<OwnedSample> FindExample(const Call& call) {
  Outcome<OwnedSample> found = Attempt([&] { return call.gallery().FindSample(call.target); });
  if (!found && found.error().code() != ErrorCode::kNotFound) throw found.error();
  return found;
}

Photo ImageOf(const Call& call, const std::string& field) {
  if (!call.fields.Has(field))
    throw CompreFaceError(
        400, 34, std::format("the part '{}' is missing. Send the photo under that name.", field));
  return call.fields.OnePhoto(field);
}

// YuNet gives the clearest faces about 0.94, so a client's limit of 0.95 would lose them all.
double Probability(const Face& face) {
  return Rounded(1 / (1 + std::pow((1.0 - face.confidence) / face.confidence, 2.5)), 5);
}

std::vector<int> ProbableFaces(const Call& call, const std::vector<Face>& faces, bool single) {
  const double least = call.fields.Number("det_prob_threshold", 0, 1).value_or(0);
  std::vector<int> places;
  for (int i = 0; i < std::ssize(faces); ++i) {
    if (Probability(faces[i]) >= least) places.push_back(i);
  }
  if (places.empty()) throw Error(ErrorCode::kNoFace, "");
  if (single && places.size() > 1)
    throw Error(ErrorCode::kAmbiguousFace,
                "the photo shows more than one face. Crop it to the one that you mean.");
  return places;
}

}  // namespace likeness::server
