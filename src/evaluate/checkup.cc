#include "likeness/checkup.h"

#include <algorithm>
#include <functional>
#include <map>

#include "engine/parts.h"
#include "evaluate/blocks.h"

namespace likeness {
namespace {

struct Member {
  Person person;
  std::vector<SampleInfo> samples;
  std::vector<float> embeddings;
};

// Those with a photo.
std::vector<Member> ReadMembers(Store& store) {
  std::vector<Member> members;
  for (const Person& person : store.People()) {
    Member member;
    store.Snapshot(
        [&] { member = {person, store.Samples(person.id), store.Embeddings(person.id)}; });
    for (SampleInfo& sample : member.samples) std::string().swap(sample.crop);
    if (!member.samples.empty()) members.push_back(std::move(member));
  }
  return members;
}

// Samples fit if matches link them to the one that matches the most, as enrolment would.
void FindMisfits(const Judge& judge, const Member& member, std::vector<Checkup::Sample>& misfits) {
  const Rows features = judge.Features(member.embeddings);
  const Rows scores = Compare(judge.comparator(), features, features);
  const float needed = judge.rule().ToJoin();
  Eigen::Index centre = 0;
  (scores.array() >= needed).rowwise().count().maxCoeff(&centre);
  Eigen::RowVectorXf best = scores.row(centre);
  std::vector<bool> fits(member.samples.size());
  fits[centre] = true;
  for (Eigen::Index i = 0; i < best.size(); ++i) {
    if (fits[i] || best[i] < needed) continue;
    fits[i] = true;
    best = best.cwiseMax(scores.row(i));
    i = -1;
  }
  for (Eigen::Index i = 0; i < best.size(); ++i) {
    if (!fits[i]) misfits.push_back({member.person, member.samples[i], best[i]});
  }
}

std::vector<Checkup::LookAlikes> FindLookAlikes(const Engine& engine,
                                                const std::vector<Member>& members, float line,
                                                const Progress& progress) {
  const Judge& judge = engine.parts().judge;
  std::vector<float> values;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < members.size(); ++i) {
    values.insert(values.end(), members[i].embeddings.begin(), members[i].embeddings.end());
    owners.insert(owners.end(), members[i].samples.size(), i);
  }
  const Rows features = judge.Features(values);
  std::map<std::pair<std::size_t, std::size_t>, float> best;
  const auto gather = [&](std::uint32_t first, const Rows& scores) {
    for (Eigen::Index i = 0; i < scores.rows(); ++i) {
      const std::size_t owner = owners[first + i];
      for (Eigen::Index j = 0; owners[j] < owner; ++j) {
        if (scores(i, j) < line) continue;
        float& score = best.try_emplace({owners[j], owner}, line).first->second;
        score = std::max(score, scores(i, j));
      }
    }
    if (progress) progress(first + scores.rows(), owners.size());
  };
  ForEachBlockBelowDiagonal(judge.comparator().Prepare(features, Side::kProbe),
                            judge.comparator().Prepare(features, Side::kEnrolled),
                            engine.options().threads, gather);
  std::vector<Checkup::LookAlikes> pairs;
  pairs.reserve(best.size());
  for (const auto& [two, score] : best)
    pairs.push_back({members[two.first].person, members[two.second].person, score});
  std::ranges::stable_sort(pairs, std::greater(), &Checkup::LookAlikes::score);
  return pairs;
}

}  // namespace

Checkup CheckGallery(const Engine& engine, const Progress& progress) {
  Engine::Parts& parts = engine.parts();
  const std::optional<double> rate = engine.options().false_accept_rate;
  const ThresholdRule rule = parts.roster.Rule();
  Checkup result = {.search = parts.roster.SearchThreshold(rate),
                    .verification = rule.ToVerify(rate)};
  if (const auto& site = rule.calibration)
    result.calibration = {site->fitted_at, site->people, site->photos};

  const std::vector<Member> members =
      ReadMembers(*OpenStoreFor(engine.options().place(), engine.model()));
  result.people = members.size();
  for (const Member& member : members) {
    result.samples += member.samples.size();
    for (const SampleInfo& sample : member.samples) {
      if (sample.flaw != Flaw::kNone) result.poor.push_back({member.person, sample});
    }
    FindMisfits(parts.judge, member, result.misfits);
  }
  result.look_alikes = FindLookAlikes(
      engine, members, std::min(result.search.score, result.verification.score), progress);
  return result;
}

}  // namespace likeness
