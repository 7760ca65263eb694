#include "likeness/engine.h"

#include <format>

#include "core/collect.h"
#include "engine/analyzer.h"
#include "engine/enroller.h"
#include "engine/judge.h"
#include "engine/roster.h"
#include "face/quality.h"

namespace likeness {
namespace {

struct PackChoice {
  Pack pack;
  bool fallback = false;
};

PackChoice ChoosePack(const EngineOptions& options) {
  options.Check();
  const ModelLibrary library(options.models_folder);
  const bool has_gallery = !options.gallery.empty() && StoreExists(options.gallery);
  if (!has_gallery && options.model.empty()) {
    const bool fallback = library.Locate("standard").empty();
    return {Pack::Open(library, fallback ? "dlib" : "standard"), fallback};
  }
  Pack pack = Pack::Open(
      library, options.model.empty() ? OpenStore(options.gallery)->model().name : options.model);
  if (has_gallery) std::ignore = OpenStoreFor(options.gallery, pack.Info());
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

}  // namespace

std::string_view ToString(Reason reason) {
  if (reason == Reason::kMatch) return "match";
  return reason == Reason::kAmbiguous ? "ambiguous" : "unknown";
}

void EngineOptions::Check() const {
  if (threads < 0 || threads > 1024) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("threads is {}. Give 1 to 1,024, or 0 for one a core.", threads));
  }
  if (false_accept_rate && !(*false_accept_rate >= 1e-12 && *false_accept_rate <= 0.1)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("the false-accept rate is {}. Give a share from 1e-12 to 0.1, such as "
                            "0.0001 for 1 in 10,000.",
                            *false_accept_rate));
  }
}

struct Engine::State {
  State(EngineOptions given, const PackChoice& choice)
      : options(std::move(given)),
        fallback(choice.fallback),
        judge(choice.pack),
        analyzer(choice.pack, options.threads),
        roster(options.gallery, judge),
        enroller(options.gallery, analyzer, judge, roster, options.threads) {}

  EngineOptions options;
  bool fallback;
  Judge judge;
  Analyzer analyzer;
  Roster roster;
  Enroller enroller;
};

Engine::Engine(const EngineOptions& options)
    : state_(std::make_unique<State>(options, ChoosePack(options))) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const ModelInfo& Engine::model() const { return state_->judge.model(); }
const EngineOptions& Engine::options() const { return state_->options; }
bool Engine::uses_fallback_model() const { return state_->fallback; }

std::vector<Face> Engine::Detect(const Photo& photo, FaceScope scope) const {
  return state_->analyzer.Detect(photo, scope);
}

std::vector<EmbeddedFace> Engine::Embed(const Photo& photo, FaceScope scope) const {
  return state_->analyzer.Embed(photo, scope);
}

float Engine::Score(const EmbeddedFace& probe, const EmbeddedFace& reference) const {
  const Judge& judge = state_->judge;
  return Compare(judge.comparator(), judge.Features(probe), judge.Features(reference)).value();
}

Verification Engine::Verify(const Photo& a, const Photo& b) const {
  std::ignore = state_->judge.rule();
  const std::vector<EmbeddedFace> faces = Collect(2, options().threads, [&](std::size_t i) {
    return state_->analyzer.EmbedChosen(i == 0 ? a : b);
  });
  RequireOneGoodFace(faces[0], a.name(), faces[1], b.name());
  return Verify(faces[0], faces[1]);
}

Verification Engine::Verify(const EmbeddedFace& a, const EmbeddedFace& b) const {
  const Threshold threshold = state_->judge.rule().ToVerify(options().false_accept_rate);
  RequireOneGoodFace(a, "the first photo", b, "the second photo");
  const float score = Score(a, b);
  return {.match = score >= threshold.score, .score = score, .threshold = threshold};
}

Verification Engine::VerifyPerson(const std::string& who, const Photo& photo) const {
  std::ignore = state_->judge.rule();
  const Person person = state_->roster.Find(who);
  return state_->roster.Verify(person.id,
                               state_->judge.Features(state_->analyzer.EmbedChosen(photo)),
                               options().false_accept_rate);
}

void Engine::PrepareToIdentify() const {
  std::ignore = state_->judge.rule();
  state_->roster.Refresh();
}

std::vector<Identification> Engine::Identify(const Photo& photo, FaceScope scope) const {
  PrepareToIdentify();
  const std::vector<EmbeddedFace> faces = Embed(photo, scope);
  return Collect(faces.size(), 1, [&](std::size_t i) { return Identify(faces[i]); });
}

Identification Engine::Identify(const EmbeddedFace& face) const {
  Identification result =
      state_->roster.Identify(state_->judge.Features(face), options().false_accept_rate);
  result.face = face.face;
  return result;
}

Enrollment Engine::Enroll(const std::string& name, const std::vector<Photo>& photos,
                          const EnrollOptions& options) {
  return state_->enroller.Enroll(name, photos, options.force);
}

void Engine::EnrollMany(std::span<const PersonPhotos> people, const EnrollOptions& options,
                        const std::function<void(const EnrollReport&)>& report) {
  state_->enroller.EnrollMany(people, options.force, report);
}

}  // namespace likeness
