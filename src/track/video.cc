// Identification and verification in a video file.

#include "likeness/video.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "core/pattern.h"
#include "face/geometry.h"
#include "face/quality.h"
#include "track/tracker.h"
#include "video/film.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

using Comparison = std::function<Finding(const Rows&)>;

TrackReport Report(const Track& track, const Verdict& verdict) {
  const auto& [sighting, finding, liveness] = verdict.look;
  TrackReport report = {.start_seconds = track.first.seconds,
                        .end_seconds = track.last.seconds,
                        .first_frame = track.first.frame,
                        .last_frame = track.last.frame,
                        .frame = sighting.moment.frame,
                        .result = {.face = sighting.face,
                                   .reason = verdict.reason,
                                   .score = finding.score,
                                   .threshold = finding.threshold},
                        .detail = verdict.detail};
  if (verdict.reason == Reason::kMatch) report.result.person = finding.closest;
  if (liveness) report.result.liveness = {liveness, *liveness >= kLiveScore};
  return report;
}

std::vector<TrackReport> Watch(const Engine& engine, const fs::path& video,
                               const VideoOptions& options, const Comparison& compare,
                               const Progress& progress) {
  engine.PrepareToIdentify({options.liveness});
  const std::unique_ptr<FrameSource> source = OpenRecording(video);
  std::optional<Film> film;
  if (!options.annotate.empty()) film.emplace(options.annotate, video);

  std::map<int, Verdict> stalled;  // By track.
  std::map<int, TrackReport> reports;
  Tracker tracker(engine.parts(), {.liveness = options.liveness, .between_checks = 0.5},
                  [&](Track& track) {
                    std::ignore = track.approach.Close();
                    const auto obstacle = stalled.extract(track.number);
                    if (const std::optional<Verdict>& verdict = track.approach.verdict()) {
                      reports[track.number] = Report(track, *verdict);
                    } else if (obstacle) {
                      reports[track.number] = Report(track, obstacle.mapped());
                    }
                  });
  const auto size = [](const Track& track) { return track.in_view ? Extent(track.face.box) : 0; };
  while (const std::optional<Frame> frame = source->Next()) {
    tracker.Follow(*frame, true);
    const auto largest = std::ranges::max_element(tracker.tracks(), {}, size);
    for (Track& track : tracker.tracks()) {
      if (!track.in_view) continue;
      const auto due = tracker.Examine(track, *frame, !options.main_face || &track == &*largest);
      if (due) {
        std::ignore = track.approach.Add(tracker.LookAt(*due, compare(track.features)));
      }
      if (const auto obstacle = track.approach.TakeStalled()) stalled[track.number] = *obstacle;
    }
    if (film) film->Add(*frame, tracker.Annotations());
    if (progress) progress(frame->moment.frame + 1, source->length());
  }
  tracker.EndLostBefore(HUGE_VAL);
  std::vector<TrackReport> tracks;
  tracks.reserve(reports.size());
  for (auto& [number, report] : reports) tracks.push_back(std::move(report));
  return tracks;
}

}  // namespace

bool IsVideo(const fs::path& file) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent)) return false;
  const std::string ending = file.extension();
  if (!Match(R"(\.gif)", ending).empty())
    return Attempt([&] { return EncodedImage(file).animated(); }).value_or(false);
  return !Match(R"(\.(mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpe?g|m2?ts|ts|3gp|ogv|mjpe?g|h26[45]))",
                ending)
              .empty() &&
         !Attempt([&] { return EncodedImage(file).size(); });
}

std::vector<TrackReport> IdentifyVideo(const Engine& engine, const fs::path& video,
                                       const VideoOptions& options, const Progress& progress) {
  Engine::Parts& parts = engine.parts();
  const double rate = engine.options().false_accept_rate.value_or(parts.judge.rule().search_rate());
  const auto compare = [&](const Rows& features) {
    return parts.roster.Identify(features, rate * Approach::kShareOfRate);
  };
  std::vector<TrackReport> tracks = Watch(engine, video, options, compare, progress);
  for (TrackReport& track : tracks) track.result.threshold.false_accept_rate = rate;
  return tracks;
}

VideoVerification VerifyVideo(const Engine& engine, const std::string& who, const fs::path& video,
                              const VideoOptions& options, const Progress& progress) {
  Engine::Parts& parts = engine.parts();
  const double rate = engine.options().false_accept_rate.value_or(parts.judge.rule().verify_rate);
  const Person person = parts.roster.Find(who);
  Rows probe;
  const auto compare = [&](const Rows& features) {
    probe = features;
    return parts.roster.Verify(person.id, features, rate * Approach::kShareOfRate);
  };
  VideoVerification result = {.tracks = Watch(engine, video, options, compare, progress)};
  if (result.tracks.empty()) {
    throw Error(ErrorCode::kNoFace, std::format("no face was found in '{}'. Use a video in which "
                                                "the face is {:.0f} pixels wide or more.",
                                                video.string(), kSmallestSample));
  }
  const auto compared = std::ranges::count_if(
      result.tracks, [](const TrackReport& track) { return track.result.score.has_value(); });
  if (compared == 0) {
    throw Error(ErrorCode::kPoorImage,
                std::format("no face in '{}' could be compared ({}). Use a sharp video of a face "
                            "that looks at the camera, with room around it.",
                            video.string(), result.tracks.front().detail));
  }

  // Only now is it known how many tracks share the rate.
  Threshold threshold =
      parts.roster
          .Verify(person.id, probe, rate * Approach::kShareOfRate / static_cast<double>(compared))
          .threshold;
  threshold.false_accept_rate = rate;
  for (TrackReport& track : result.tracks) {
    track.result.threshold = threshold;
    if (track.result.person && track.result.score < threshold.score) {
      track.result.person.reset();
      track.result.reason = Reason::kUnknown;
    }
  }
  const Identification& best =
      std::ranges::max_element(result.tracks, {}, [](const TrackReport& track) {
        return std::pair(track.result.person.has_value(), track.result.score);
      })->result;
  result.overall = {best.person.has_value(), best.score.value_or(0), threshold, best.reason,
                    best.liveness};
  return result;
}

}  // namespace likeness
