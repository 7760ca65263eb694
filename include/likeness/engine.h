#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "likeness/error.h"
#include "likeness/face.h"
#include "likeness/gallery.h"
#include "likeness/metric.h"
#include "likeness/models.h"
#include "likeness/photo.h"
#include "likeness/reason.h"
#include "likeness/threshold.h"

namespace likeness {

struct EngineOptions {
  // The gallery's file or address, as in GalleryPlace. The first enrolment makes it. Leave it empty
  // to compare photos only.
  std::filesystem::path gallery;
  // A pack's name. By default the gallery's own pack; else `standard` if installed; else `dlib`.
  std::string model;
  // As for ModelLibrary.
  std::filesystem::path models_folder;
  // The most threads that one call uses; 0 for one a core.
  int threads = 0;
  // How often a stranger may pass one verification or one search. By default the pack's rates.
  std::optional<double> false_accept_rate;
  // A search names the person with the most of the so many nearest samples that pass its threshold.
  int neighbours = 1;
  GalleryKey key;
  // For doors on PostgreSQL. If it is set, the engine keeps a copy of the gallery on this machine,
  // and decides from that for so long after it last heard from the database.
  std::optional<double> offline_minutes;
  // With no `gallery`: the engine has an empty one of its own, which goes with it.
  bool in_memory = false;

  [[nodiscard]] GalleryPlace place() const { return {gallery, key}; }

  // Throws kInvalidArgument, naming the first bad field.
  void Check() const;
};

// Whether a face is live, or a print or screen.
struct Liveness {
  // From 0 to 1. None for a face that is too close to show its surroundings.
  std::optional<float> score;
  bool live = false;
};

struct DecisionOptions {
  // Refuses a face that is not live, as kSpoof or kPoorImage. Throws kNoLivenessModel under a pack
  // that cannot tell.
  bool liveness = false;
};

struct EmbedOptions {
  // Checks each face. Throws kNoLivenessModel under a pack that cannot tell.
  bool liveness = false;
  // Embeds each face's mirror image too, as verification and enrolment do.
  bool mirror = false;
};

struct VerifyOptions {
  // As in DecisionOptions.
  bool liveness = false;
  // For experiments: decides by this, under any pack and on faces of any quality.
  std::optional<RawThreshold> raw;
};

struct EmbeddedFace {
  Face face;
  Flaw flaw = Flaw::kNone;
  // As the network gives it, of any length.
  std::vector<float> embedding;
  // Its mean with that of the mirror image, where that was asked for.
  std::vector<float> with_mirror;
  // Of the pack that made the embedding. An engine with another pack refuses the face.
  std::string digest;
  // Set where it was asked for. Decisions on the face then take it into account.
  std::optional<Liveness> liveness;
};

struct InspectOptions {
  // As in EmbedOptions.
  bool liveness = false;
  bool crops = false;
};

struct InspectedFace {
  Face face;
  Flaw flaw = Flaw::kNone;
  std::optional<Liveness> liveness;
  // As SampleInfo::crop, where it was asked for.
  std::string crop;
};

struct Inspection {
  // Of the upright photo.
  int width = 0;
  int height = 0;
  std::vector<InspectedFace> faces;
};

struct Verification {
  bool match = false;
  float score = 0;
  // Of a RawThreshold: its value, with a rate of 0.
  Threshold threshold;
  Reason reason = Reason::kUnknown;
  std::optional<Liveness> liveness;
  // Under a metric that is one. The score is then its negative.
  std::optional<float> distance;
};

struct Identification {
  Face face;
  // Set for a match only.
  std::optional<Person> person;
  Reason reason = Reason::kUnknown;
  // The best score in the gallery; none if that is empty.
  std::optional<float> score;
  Threshold threshold;
  std::optional<Liveness> liveness;
  // For kAmbiguous: the two who are too close to tell apart.
  std::vector<Person> alike;
};

struct EnrollOptions {
  // Takes photos that would be refused as poor, as unlike the person, or as like someone else.
  bool force = false;
  // For Enroll: throws kUnknownPerson rather than add a person.
  bool known = false;
};

struct Enrollment {
  Person person;
  // A photo that the person already has is not added again.
  std::size_t added = 0;
  // The id of each photo's sample, new or not. Equal photos count once.
  std::vector<std::string> samples;
};

struct PhotoFailure {
  std::filesystem::path photo;
  Error error;
};

// What became of one person in EnrollMany.
struct EnrollReport {
  std::string name;
  // None where no photo was taken.
  std::optional<Enrollment> enrollment;
  std::vector<PhotoFailure> refusals;
};

// Finds, enrols, verifies and identifies faces. Safe to share between threads, with the same
// results. It sees changes that other processes make to the gallery at its next call.
//
// Verify and Enroll take each photo's main face, or the one chosen by Photo::WithFace. They throw
// kNoFace, or kAmbiguousFace with a list of the faces. Every decision throws kNotCalibrated under a
// pack that has no calibration.
class Engine {
 public:
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  [[nodiscard]] const ModelInfo& model() const;
  [[nodiscard]] const EngineOptions& options() const;
  [[nodiscard]] bool has_liveness() const;
  // Whether it fell back on `dlib` for want of `standard`.
  [[nodiscard]] bool uses_fallback_model() const;
  // Whether it was given no pack, and its gallery has since moved to another. A new engine follows.
  [[nodiscard]] bool IsOutdated() const;

  [[nodiscard]] std::vector<Face> Detect(const Photo& photo,
                                         FaceScope scope = FaceScope::kAll) const;
  // Also tells how fit each face is to enrol. Much faster than Embed.
  [[nodiscard]] Inspection Inspect(const Photo& photo, FaceScope scope = FaceScope::kAll,
                                   const InspectOptions& options = {}) const;
  [[nodiscard]] std::vector<EmbeddedFace> Embed(const Photo& photo,
                                                FaceScope scope = FaceScope::kAll,
                                                const EmbedOptions& options = {}) const;

  // As Verify scores: higher is more alike. Needs no calibration.
  [[nodiscard]] float Score(const EmbeddedFace& probe, const EmbeddedFace& reference) const;

  // Throws kPoorImage where neither face would do for enrolment: two poor faces look alike.
  // Liveness is asked of `b` alone, so `a` may be a passport. The gallery's calibration holds.
  [[nodiscard]] Verification Verify(const Photo& a, const Photo& b,
                                    const VerifyOptions& options = {}) const;
  [[nodiscard]] Verification Verify(const EmbeddedFace& a, const EmbeddedFace& b) const;

  // Against all the samples of an enrolled person, given by name or id.
  [[nodiscard]] Verification VerifyPerson(const std::string& who, const Photo& photo,
                                          const VerifyOptions& options = {}) const;
  [[nodiscard]] Verification VerifyPerson(const std::string& who, const EmbeddedFace& face) const;

  // What two photos, and what a search, must score today.
  [[nodiscard]] Threshold ThresholdToVerify() const;
  [[nodiscard]] Threshold ThresholdToIdentify() const;

  [[nodiscard]] std::vector<Identification> Identify(const Photo& photo,
                                                     FaceScope scope = FaceScope::kAll,
                                                     const DecisionOptions& options = {}) const;
  [[nodiscard]] Identification Identify(const EmbeddedFace& face) const;

  // Loads the gallery ahead of the first search, and throws whatever would fail every search.
  void PrepareToIdentify(const DecisionOptions& options = {}) const;

  // Adds all of `photos` to a new person, or one known by name or id, or adds none. Unless forced,
  // throws kPoorImage, kWrongPerson or kDuplicatePerson.
  Enrollment Enroll(const std::string& name, const std::vector<Photo>& photos,
                    const EnrollOptions& options = {});

  // Gives all the samples of one person to another, and removes the first. Throws kWrongPerson
  // unless they look alike, and kInvalidArgument if the first has a badge or limits to lose.
  Person Merge(const std::string& from, const std::string& into);

  // Enrols and reports each person in turn, on all threads. A photo that cannot be used is left
  // out; a conflict of identity refuses the whole person. Photos already enrolled are passed over,
  // so a run that was stopped can be run again.
  void EnrollMany(std::span<const PersonPhotos> people, const EnrollOptions& options,
                  const std::function<void(const EnrollReport&)>& report);

  // For the library's own use.
  struct Parts;
  [[nodiscard]] Parts& parts() const { return *parts_; }

 private:
  std::unique_ptr<Parts> parts_;
};

}  // namespace likeness
