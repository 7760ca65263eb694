#pragma once

#include <string>
#include <vector>

#include "cli/console.h"
#include "likeness/video.h"

namespace likeness::cli {

// One face, in both forms.
struct FaceReport {
  Json object;
  std::string text;
};

// All the faces of one photo, or the tracks of one video.
struct Findings {
  Json object;
  Lines lines;
};

[[nodiscard]] std::string Locate(const Face& face);
[[nodiscard]] std::string Label(const Identification& result);
[[nodiscard]] FaceReport Report(const Identification& result);
// To end a line with; empty where it was not checked.
[[nodiscard]] std::string Remark(const std::optional<Liveness>& liveness);

// As the face_recognition command prints them. With `alike`, an ambiguous face gets both its names.
[[nodiscard]] Lines CsvLines(const std::string& photo, const std::vector<Identification>& results,
                             bool alike);

[[nodiscard]] Findings OfPhoto(const std::string& photo, std::vector<FaceReport> faces);
[[nodiscard]] Findings OfVideo(const std::string& video, const std::vector<TrackReport>& tracks);

}  // namespace likeness::cli
