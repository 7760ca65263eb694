#include "engine/roster.h"

#include <format>

namespace likeness {

std::unique_ptr<Store> OpenStoreFor(const GalleryPlace& place, const ModelInfo& model) {
  std::unique_ptr<Store> store = OpenStore(place);
  store->Use(ToGalleryModel(model));
  return store;
}

Roster::Roster(GalleryPlace place, const Judge& judge, std::shared_ptr<Store> store, int neighbours)
    : place_(std::move(place)), judge_(judge), neighbours_(neighbours), store_(std::move(store)) {}

Store& Roster::store() {
  if (!store_) store_ = OpenStoreFor(place_, judge_.model());
  return *store_;
}

bool Roster::WantsSieve() {
  if (sieve_ || !judge_.comparator().is_cosine() || !sketch::Suits(judge_.model().dimensions))
    return false;
  // The index also counts a mean for some people.
  return revision_ == 0 ? store().IsLarge() : index_.samples() >= 2 * kLargeGallerySamples;
}

void Roster::Refresh() {
  const std::scoped_lock lock(store_mutex_);
  std::unique_lock changing(index_mutex_, std::defer_lock);
  bool census_changed = WantsSieve();
  if (census_changed) {
    sketch::Sieve sieve(judge_.model().dimensions);
    revision_ = store().ReadSketches([&](std::string_view records) { sieve.Add(records); });
    changing.lock();
    sieve_ = std::move(sieve);
    index_ = {};
  }
  const std::int64_t revision =
      store().ReadChanges(revision_, [&](const std::string& id, const std::vector<float>& values) {
        if (!changing) changing.lock();
        if (sieve_) {
          sieve_->Set(id, values);
        } else {
          index_.Set(id, PreparePerson(judge_.comparator(), judge_.Features(values)));
        }
        census_changed = census_changed || census_end_.empty() || id <= census_end_;
      });
  if (census_changed) {
    const Store::Census census = store().TakeCensus(kCensusPeople);
    site_ = Site::Measure(judge_.comparator(), judge_.Features(census.embeddings));
    census_end_ = census.last_id;
  }
  if (changing || revision != revision_ || rule_.curve.scores.empty()) {
    if (!changing) changing.lock();
    rule_ = judge_.RuleFor(store().Calibration());
  }
  revision_ = revision;
}

Person Roster::Find(const std::string& who) {
  const std::scoped_lock lock(store_mutex_);
  return store().Find(who);
}

ThresholdRule Roster::Rule() {
  if (place_.address.empty()) return judge_.rule();
  return judge_.RuleFor(Look([](Store& store) { return store.Calibration(); }));
}

Threshold Roster::ToSearch(std::optional<double> rate) const {
  if (sieve_) return rule_.ToSearch(rate, sieve_->samples(), sieve_->people(), site_);
  return rule_.ToSearch(rate, index_.samples(), index_.people(), site_);
}

Threshold Roster::SearchThreshold(std::optional<double> rate) {
  Refresh();
  const std::shared_lock lock(index_mutex_);
  return ToSearch(rate);
}

Rows Roster::SamplesOf(const Person& person) {
  const std::vector<float> values = Look([&](Store& store) { return store.Embeddings(person.id); });
  if (values.empty()) {
    throw Error(ErrorCode::kUnknownPerson,
                std::format("no photo of '{}' is enrolled. Run `likeness enroll {} PHOTO`.",
                            person.name, person.id));
  }
  return judge_.Features(values);
}

Finding Roster::Verify(const std::string& who, const Rows& features, std::optional<double> rate) {
  Refresh();
  const Person person = Find(who);
  const Comparator& comparator = judge_.comparator();
  const Templates samples = PreparePerson(comparator, SamplesOf(person));
  const float score = Score(comparator.Prepare(features, Side::kProbe), samples).maxCoeff();
  const std::shared_lock lock(index_mutex_);
  const Threshold threshold = rule_.ToVerify(rate, samples.biases.size(), site_);
  return {score >= threshold.score ? Reason::kMatch : Reason::kUnknown, person, score, threshold};
}

Roster::Search Roster::Rank(const Rows& features, std::optional<double> rate,
                            const std::string& except) {
  Refresh();
  const Templates probe = judge_.comparator().Prepare(features, Side::kProbe);
  std::shared_lock lock(index_mutex_);
  const Threshold threshold = ToSearch(rate);
  const auto search = [&](const Index& index) -> Search {
    if (neighbours_ > 1 && except.empty()) {
      if (Ranking voted = index.Vote(probe, neighbours_, threshold.score); voted.best)
        return {std::move(voted), threshold};
    }
    return {index.Search(probe, except), threshold};
  };
  if (!sieve_) return search(index_);
  const std::set<std::string> near =
      sieve_->Near({features.data(), static_cast<std::size_t>(features.cols())}, threshold.score);
  lock.unlock();
  return search(ExactlyFor(near));
}

Index Roster::ExactlyFor(const std::set<std::string>& people) {
  Index index;
  for (const std::string& id : people) {
    const std::vector<float> values = Look([&](Store& store) { return store.Embeddings(id); });
    index.Set(id, PreparePerson(judge_.comparator(), judge_.Features(values)));
  }
  return index;
}

Finding Roster::Identify(const Rows& features, std::optional<double> rate) {
  const auto [ranking, threshold] = Rank(features, rate);
  const auto& [best, runner_up] = ranking;
  Finding found = {.threshold = threshold};
  if (!best) return found;
  found.score = best->score;
  if (best->score < std::min(threshold.score, judge_.rule().ToJoin())) return found;
  found.closest = Look([&](Store& store) { return store.FindById(best->person); });
  const auto passes = [&](const Candidate& person) { return person.score >= threshold.score; };
  if (!found.closest || !passes(*best)) return found;  // They may have been removed just now.
  const bool close = runner_up && passes(*runner_up) && runner_up->votes == best->votes &&
                     best->score - runner_up->score < judge_.rule().ClearLead();
  found.reason = close ? Reason::kAmbiguous : Reason::kMatch;
  if (!close) return found;
  found.alike = {*found.closest};
  if (auto other = Look([&](Store& store) { return store.FindById(runner_up->person); }))
    found.alike.push_back(std::move(*other));
  return found;
}

}  // namespace likeness
