#include "cli/faces.h"

#include <cmath>
#include <format>

#include "cli/common.h"

namespace likeness::cli {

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

std::string Label(const Identification& result) {
  if (result.person) return result.person->name;
  if (result.reason == Reason::kUnknown) return "unknown";
  return std::format("unknown ({})", ToString(result.reason));
}

void AddLiveness(const std::optional<Liveness>& liveness, FaceReport& report) {
  if (!liveness) return;
  const std::optional<float>& score = liveness->score;
  report.object["live"] = liveness->live;
  report.object["liveness"] = score ? Json(Rounded(*score, 4)) : Json();
  report.text +=
      score ? std::format("; {}, liveness {:.2f}", liveness->live ? "live" : "not live", *score)
            : "; too close to the camera or to another face to check liveness";
}

FaceReport Report(const Identification& result) {
  FaceReport report = Locate(result.face);
  Json& object = report.object;
  object["person"] = result.person ? Json(result.person->name) : Json();
  object["score"] = result.score ? Json(RoundedScore(*result.score)) : Json();
  object.update(ToJson(result.threshold));
  object["reason"] = ToString(result.reason);
  object["id"] = result.person ? Json(result.person->id) : Json();
  report.text = std::format("{}; {}", Label(result), report.text);
  if (result.score) {
    report.text += std::format("; score {:.3f} ({})", *result.score, Describe(result.threshold));
  } else if (result.reason == Reason::kUnknown) {
    report.text += "; nobody is enrolled";
  } else {
    object["threshold"] = nullptr;
  }
  AddLiveness(result.liveness, report);
  return report;
}

Findings OfPhoto(const std::string& photo, std::vector<FaceReport> faces) {
  Findings found = {{{"photo", photo}, {"faces", Json::array()}}};
  for (FaceReport& face : faces) {
    found.object["faces"].push_back(std::move(face.object));
    found.lines.push_back(std::format("{}: face {}: {}", photo, found.lines.size() + 1, face.text));
  }
  if (faces.empty()) found.lines.push_back(photo + ": no face");
  return found;
}

Findings OfVideo(const std::string& video, const std::vector<TrackReport>& tracks) {
  Findings found = {{{"video", video}, {"tracks", Json::array()}}};
  for (const TrackReport& track : tracks) {
    const FaceReport face = Report(track.result);
    Json object = {{"start", Rounded(track.start_seconds, 3)},
                   {"end", Rounded(track.end_seconds, 3)},
                   {"first_frame", track.first_frame},
                   {"last_frame", track.last_frame},
                   {"frame", track.frame}};
    object.update(face.object);
    object["detail"] = track.detail.empty() ? Json() : Json(track.detail);
    found.object["tracks"].push_back(std::move(object));
    found.lines.push_back(std::format("{}: {:.1f} to {:.1f} s: {}{}", video, track.start_seconds,
                                      track.end_seconds, face.text,
                                      track.detail.empty() ? "" : "; " + track.detail));
  }
  if (tracks.empty()) found.lines.push_back(video + ": no face");
  return found;
}

}  // namespace likeness::cli
