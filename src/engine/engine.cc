#include "likeness/engine.h"

#include <cmath>
#include <format>

#include "core/collect.h"
#include "core/range.h"
#include "engine/parts.h"
#include "face/quality.h"

namespace likeness {
namespace {

struct PackChoice {
  Pack pack;
  bool fallback = false;
};

// Nothing where there is none yet.
std::unique_ptr<Store> FindStore(const EngineOptions& options, Standby* standby) {
  if (options.gallery.empty()) return nullptr;
  try {
    std::unique_ptr<Store> store =
        standby != nullptr ? standby->OpenReader() : OpenStore(options.place());
    std::ignore = store->settings();
    return store;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kGalleryNotFound) throw;
    return nullptr;
  }
}

PackChoice ChoosePack(const EngineOptions& options, Standby* standby) {
  const ModelLibrary library(options.models_folder);
  const std::unique_ptr<Store> store = FindStore(options, standby);
  const bool has_gallery = store && !store->IsBlank();
  if (!has_gallery && options.model.empty()) {
    const bool fallback = library.Locate("standard").empty();
    return {Pack::Open(library, fallback ? "dlib" : "standard"), fallback};
  }
  Pack pack =
      Pack::Open(library, options.model.empty() ? store->settings().model.name : options.model);
  if (has_gallery) store->Use(ToGalleryModel(pack.Info()));
  return {std::move(pack)};
}

void RequireOneGoodFace(const EmbeddedFace& a, const std::string& a_name, const EmbeddedFace& b,
                        const std::string& b_name) {
  if (a.flaw == Flaw::kNone || b.flaw == Flaw::kNone) return;
  throw Error(ErrorCode::kPoorImage,
              std::format("one of the two photos must be a good one, since poor photos of "
                          "strangers look alike: {} Also, {}",
                          Explain(a.flaw, a.face, a_name), Explain(b.flaw, b.face, b_name)));
}

// What liveness has against a face, if anything.
std::optional<Reason> Objection(const EmbeddedFace& face) {
  if (!face.liveness || face.liveness->live) return std::nullopt;
  return face.liveness->score ? Reason::kSpoof : Reason::kPoorImage;
}

Verification Conclude(bool passes, float score, const Threshold& threshold,
                      const EmbeddedFace& probe) {
  const Reason reason = Objection(probe).value_or(passes ? Reason::kMatch : Reason::kUnknown);
  return {reason == Reason::kMatch, score, threshold, reason, probe.liveness};
}

Verification ConcludeRaw(const Judge& judge, const RawThreshold& raw, const EmbeddedFace& probe,
                         const Rows& references) {
  if (!std::isfinite(raw.value))
    throw Error(ErrorCode::kInvalidArgument, "the threshold is not a number. Give one.");
  const float score =
      (raw.metric ? Compare(PlainMetric(*raw.metric), judge.Features(probe), references)
                  : Score(judge.comparator().Prepare(judge.SteadiestFeatures(probe), Side::kProbe),
                          PreparePerson(judge.comparator(), references)))
          .maxCoeff();
  const float measured = Oriented(raw.metric, score);
  Verification result = Conclude(raw.Accepts(measured), score, {.score = raw.value}, probe);
  if (IsDistance(raw.metric)) result.distance = measured;
  return result;
}

}  // namespace

void EngineOptions::Check() const {
  constexpr double kMinutesInAWeek = 7 * 24 * 60;
  CheckRange("offline-minutes", offline_minutes.value_or(0), 0, kMinutesInAWeek);
  if (threads < 0 || threads > 1024) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("threads is {}. Give 1 to 1,024, or 0 for one a core.", threads));
  }
  if (neighbours < 1 || neighbours > 100) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("the number of neighbours is {}. Give 1 to 100.", neighbours));
  }
  if (false_accept_rate && !(*false_accept_rate >= 1e-12 && *false_accept_rate <= 0.1)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("the false-accept rate is {}. Give a share from 1e-12 to 0.1, such as "
                            "0.0001 for 1 in 10,000.",
                            *false_accept_rate));
  }
}

Engine::Engine(const EngineOptions& options) {
  options.Check();
  std::unique_ptr<Standby> standby;
  if (options.offline_minutes && IsPostgres(options.gallery))
    standby = std::make_unique<Standby>(options.place(),
                                        *options.offline_minutes * std::chrono::minutes(1));
  const auto [pack, fallback] = ChoosePack(options, standby.get());
  parts_ = std::make_unique<Parts>(options, std::move(standby), pack, fallback);
}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const ModelInfo& Engine::model() const { return parts_->judge.model(); }
const EngineOptions& Engine::options() const { return parts_->options; }
bool Engine::has_liveness() const { return parts_->analyzer.has_liveness(); }
bool Engine::uses_fallback_model() const { return parts_->fallback; }

bool Engine::IsOutdated() const {
  if (options().gallery.empty() || !options().model.empty()) return false;
  const Settings gallery = parts_->roster.Look([](Store& store) { return store.settings(); });
  return gallery.revision > 0 && gallery.model.name != model().name;
}

std::vector<Face> Engine::Detect(const Photo& photo, FaceScope scope) const {
  return parts_->analyzer.Detect(photo, scope);
}

Inspection Engine::Inspect(const Photo& photo, FaceScope scope,
                           const InspectOptions& options) const {
  return parts_->analyzer.Inspect(photo, scope, options);
}

std::vector<EmbeddedFace> Engine::Embed(const Photo& photo, FaceScope scope,
                                        const EmbedOptions& options) const {
  return parts_->analyzer.Embed(photo, scope, options);
}

float Engine::Score(const EmbeddedFace& probe, const EmbeddedFace& reference) const {
  const Judge& judge = parts_->judge;
  return Compare(judge.comparator(), judge.SteadiestFeatures(probe),
                 judge.SteadiestFeatures(reference))
      .value();
}

Verification Engine::Verify(const Photo& a, const Photo& b, const VerifyOptions& options) const {
  const Judge& judge = parts_->judge;
  if (!options.raw) std::ignore = judge.rule();
  const std::vector<EmbeddedFace> faces = Collect(2, parts_->options.threads, [&](std::size_t i) {
    return parts_->analyzer.EmbedChosen(
        i == 0 ? a : b,
        {.liveness = i == 1 && options.liveness, .mirror = !options.raw || !options.raw->metric});
  });
  if (options.raw)
    return ConcludeRaw(judge, *options.raw, faces[1], judge.SteadiestFeatures(faces[0]));
  RequireOneGoodFace(faces[0], a.name(), faces[1], b.name());
  return Verify(faces[0], faces[1]);
}

Verification Engine::Verify(const EmbeddedFace& a, const EmbeddedFace& b) const {
  const Threshold threshold = ThresholdToVerify();
  RequireOneGoodFace(a, "the first photo", b, "the second photo");
  const float score = Score(a, b);
  return Conclude(score >= threshold.score, score, threshold, b);
}

Verification Engine::VerifyPerson(const std::string& who, const Photo& photo,
                                  const VerifyOptions& options) const {
  Roster& roster = parts_->roster;
  if (!options.raw) std::ignore = parts_->judge.rule();
  const Person person = roster.Find(who);
  const EmbeddedFace face = parts_->analyzer.EmbedChosen(photo, {options.liveness});
  if (options.raw) return ConcludeRaw(parts_->judge, *options.raw, face, roster.SamplesOf(person));
  return VerifyPerson(person.id, face);
}

Verification Engine::VerifyPerson(const std::string& who, const EmbeddedFace& face) const {
  const Finding found =
      parts_->roster.Verify(who, parts_->judge.Features(face), parts_->options.false_accept_rate);
  return Conclude(found.reason == Reason::kMatch, found.score.value_or(0), found.threshold, face);
}

Threshold Engine::ThresholdToVerify() const {
  return parts_->roster.Rule().ToVerify(options().false_accept_rate);
}

Threshold Engine::ThresholdToIdentify() const {
  return parts_->roster.SearchThreshold(options().false_accept_rate);
}

void Engine::PrepareToIdentify(const DecisionOptions& options) const {
  std::ignore = parts_->judge.rule();
  if (options.liveness) std::ignore = parts_->analyzer.liveness();
  parts_->roster.Refresh();
}

std::vector<Identification> Engine::Identify(const Photo& photo, FaceScope scope,
                                             const DecisionOptions& options) const {
  PrepareToIdentify(options);
  const std::vector<EmbeddedFace> faces = Embed(photo, scope, {options.liveness});
  return Collect(faces.size(), 1, [&](std::size_t i) { return Identify(faces[i]); });
}

Identification Engine::Identify(const EmbeddedFace& face) const {
  const Finding found =
      parts_->roster.Identify(parts_->judge.Features(face), options().false_accept_rate);
  const Reason reason = Objection(face).value_or(found.reason);
  return {.face = face.face,
          .person = reason == Reason::kMatch ? found.closest : std::nullopt,
          .reason = reason,
          .score = found.score,
          .threshold = found.threshold,
          .liveness = face.liveness,
          .alike = reason == Reason::kAmbiguous ? found.alike : std::vector<Person>()};
}

Enrollment Engine::Enroll(const std::string& name, const std::vector<Photo>& photos,
                          const EnrollOptions& options) {
  return parts_->enroller.Enroll(name, photos, options);
}

Person Engine::Merge(const std::string& from, const std::string& into) {
  return parts_->enroller.Merge(from, into);
}

void Engine::EnrollMany(std::span<const PersonPhotos> people, const EnrollOptions& options,
                        const std::function<void(const EnrollReport&)>& report) {
  parts_->enroller.EnrollMany(people, options.force, report);
}

}  // namespace likeness
