#include "cli/faces.h"

#include <array>
#include <format>

#include "cli/common.h"
#include "core/csv.h"

namespace likeness::cli {

std::string Locate(const Face& face) {
  const auto [left, top, wide, high] = ToJson(face).at("box").get<std::array<int, 4>>();
  return std::format("{} x {} at x={}, y={}{}", wide, high, left, top,
                     face.contested ? ", not clearly the main face" : "");
}

std::string Label(const Identification& result) {
  if (result.person) return result.person->name;
  if (result.reason == Reason::kUnknown) return "unknown";
  return std::format("unknown ({})", ToString(result.reason));
}

std::string Remark(const std::optional<Liveness>& liveness) {
  if (!liveness) return {};
  const std::optional<float>& score = liveness->score;
  return score ? std::format("; {}, liveness {:.2f}", liveness->live ? "live" : "not live", *score)
               : "; too close to the camera or to another face to check liveness";
}

FaceReport Report(const Identification& result) {
  std::string text = std::format("{}; {}", Label(result), Locate(result.face));
  if (result.score) {
    text += std::format("; score {:.3f} ({})", *result.score, Describe(result.threshold));
  } else if (result.reason == Reason::kUnknown) {
    text += "; nobody is enrolled";
  }
  return {ToJson(result), text + Remark(result.liveness)};
}

Lines CsvLines(const std::string& photo, const std::vector<Identification>& results, bool alike) {
  Lines lines;
  const auto add = [&](const std::string& name) {
    lines.push_back(CsvCell(photo) + ',' + CsvCell(name));
  };
  for (const Identification& result : results) {
    if (alike && !result.alike.empty()) {
      for (const Person& person : result.alike) add(person.name);
    } else {
      add(result.person ? result.person->name : "unknown_person");
    }
  }
  if (results.empty()) add("no_persons_found");
  return lines;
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
    object["detail"] = TextOrNull(track.detail);
    found.object["tracks"].push_back(std::move(object));
    found.lines.push_back(std::format("{}: {:.1f} to {:.1f} s: {}{}", video, track.start_seconds,
                                      track.end_seconds, face.text,
                                      track.detail.empty() ? "" : "; " + track.detail));
  }
  if (tracks.empty()) found.lines.push_back(video + ": no face");
  return found;
}

}  // namespace likeness::cli
