#include <format>
#include <ranges>

#include "core/collect.h"
#include "core/phrases.h"
#include "engine/parts.h"
#include "gallery/erasure.h"
#include "likeness/upkeep.h"

namespace likeness {
namespace {

// So much is lost when a run is stopped.
constexpr std::size_t kSamplesAtOnce = 32;

class Mover {
 public:
  Mover(Store& store, const Engine& engine) : store_(store), engine_(engine) {}

  // Embeds the samples that are not staged, and gives those that cannot be.
  std::vector<Reembedding::Loss> Stage(const Progress& progress) {
    const std::string& digest = engine_.model().digest;
    const std::vector<Store::SampleId> ids = store_.Unstaged(digest);
    std::vector<Reembedding::Loss> losses;
    for (std::size_t done = 0; const auto batch : ids | std::views::chunk(kSamplesAtOnce)) {
      const std::vector<Outcome<std::vector<float>>> embeddings = Embed(batch);
      store_.Transact([&] {
        for (const auto& [id, embedding] : std::views::zip(batch, embeddings)) {
          if (embedding) {
            store_.Stage(id, digest, *embedding);
            ++embedded_;
          } else if (const std::optional<Person> owner = store_.OwnerOfSample(id.sample)) {
            losses.emplace_back(*owner, id.sample, embedding.error().what());
          }
        }
      });
      if (progress) progress(done += batch.size(), ids.size());
    }
    return losses;
  }

  [[nodiscard]] std::size_t embedded() const { return embedded_; }

 private:
  std::vector<Outcome<std::vector<float>>> Embed(std::span<const Store::SampleId> ids) {
    std::map<std::string, std::string> crops;
    for (std::string last; const Store::SampleId& id : ids) {
      if (std::exchange(last, id.person) == id.person) continue;
      for (SampleInfo& sample : store_.Samples(id.person))
        crops[sample.id] = std::move(sample.crop);
    }
    return Collect(ids.size(), engine_.options().threads, [&](std::size_t i) {
      return Attempt([&] {
        const auto crop = crops.find(ids[i].sample);
        if (crop == crops.end() || crop->second.empty())
          throw Error(ErrorCode::kNoFace, "no crop is kept");
        return engine_.parts().analyzer.EmbedCrop(crop->second);
      });
    });
  }

  Store& store_;
  const Engine& engine_;
  std::size_t embedded_ = 0;
};

void RefuseLosses(const std::vector<Reembedding::Loss>& losses) {
  if (losses.empty()) return;
  std::string some;
  for (const Reembedding::Loss& loss : losses | std::views::take(10))
    some += std::format("; {} ({})", loss.person.name, loss.why);
  throw Error(ErrorCode::kNoFace, std::format("{} cannot be moved, so the gallery keeps its pack: "
                                              "{}. To erase those and move the rest, "
                                              "add --drop-unusable; then enrol those people again.",
                                              Count(losses.size(), "photo"), some.substr(2)));
}

}  // namespace

Reembedding Reembed(const EngineOptions& options, bool drop, const Progress& progress) {
  if (options.model.empty())
    throw Error(ErrorCode::kInvalidArgument,
                "no pack is named. Add --model PACK, the one to move to.");
  const std::unique_ptr<Store> store = OpenStore(options.place(), kLongPatience);
  const Engine engine(
      {.model = options.model, .models_folder = options.models_folder, .threads = options.threads});
  std::ignore = engine.parts().judge.rule();
  const GalleryModel model = ToGalleryModel(engine.model());
  const auto in_its_space = [&] { return store->settings().model.digest == model.digest; };

  Reembedding done;
  Mover mover(*store, engine);
  if (!in_its_space()) {
    const std::vector<Reembedding::Loss> losses = mover.Stage(progress);
    if (!drop) RefuseLosses(losses);
  }
  store->Transact([&] {
    if (!in_its_space()) {
      done.dropped = mover.Stage({});  // Those who were enrolled meanwhile.
    } else if (store->settings().model.name == model.name) {
      return;
    }
    if (!drop) RefuseLosses(done.dropped);
    for (const Reembedding::Loss& loss : done.dropped)
      store->RemoveSample(loss.person.id, loss.sample);
    done.had_calibration = !store->Calibration().empty();
    store->SwitchTo(model);
  });
  EraseTraces(*store, options.place());
  done.embedded = mover.embedded();
  return done;
}

}  // namespace likeness
