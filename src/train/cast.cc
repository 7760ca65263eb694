#include "train/cast.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "core/phrases.h"

namespace likeness {
namespace {

constexpr double kShareSetAside = 0.15;
// More would teach more in training than they show outside it.
constexpr std::size_t kMostSetAside = 60;

TrainingSummary::Part Described(const Cast::Part& part) {
  TrainingSummary::Part described;
  for (const Cast::Member& member : part) {
    described.people.push_back(member.name);
    described.photos += member.photos.size();
  }
  std::ranges::sort(described.people);
  return described;
}

}  // namespace

Cast::Cast(std::span<const std::string> people, const std::function<bool(std::size_t)>& found,
           int seed) {
  std::map<std::string, Member> by_name;
  for (std::size_t photo = 0; photo < people.size(); ++photo) {
    Member& member = by_name.try_emplace(people[photo], people[photo]).first->second;
    member.photos.push_back(photo);
    if (found(photo)) member.faces.push_back(photo);
  }
  for (auto& [name, member] : by_name) {
    if (!member.faces.empty()) training.push_back(std::move(member));
  }
  std::ranges::shuffle(training, RandomFor(seed, Purpose::kSplit));
}

Cast Cast::ForPairs(const Job& job, const std::function<bool(std::size_t)>& found,
                    std::size_t missed) {
  constexpr std::size_t kFewestPeople = 10;
  constexpr std::size_t kFewestSetAside = 3;
  const auto has_pair = [](const Member& member) { return member.faces.size() >= 2; };
  Cast cast(job.data.people, found, job.seed());
  if (const std::size_t able = std::ranges::count_if(cast.training, has_pair);
      able < kFewestPeople) {
    throw Error(ErrorCode::kInvalidData,
                std::format("training needs {} people with 2 photos or more, and there are {}; {} "
                            "had no face or could not be read. Add people or photos, as "
                            "Name/*.jpg. To recognise a few people, `likeness enroll` is enough.",
                            kFewestPeople, able, Count(missed, "photo")));
  }
  cast.SetAside(has_pair, kFewestSetAside);
  return cast;
}

void Cast::SetAside(const std::function<bool(const Member&)>& wanted, std::size_t fewest) {
  const auto count = [&](const Part& part) -> std::size_t {
    return std::ranges::count_if(part, wanted);
  };
  const auto all = static_cast<double>(count(training) + count(validation) + count(held_out));
  const std::size_t share =
      std::clamp(static_cast<std::size_t>(std::round(kShareSetAside * all)), fewest, kMostSetAside);
  for (Part* part : {&validation, &held_out}) {
    while (count(*part) < share) {
      const auto next = std::ranges::find_if(training, wanted);
      if (next == training.end()) return;
      part->push_back(std::move(*next));
      training.erase(next);
    }
  }
}

void Cast::Describe(TrainingSummary& summary) const {
  summary.training = Described(training);
  summary.validation = Described(validation);
  summary.held_out = Described(held_out);
}

}  // namespace likeness
