// The rate at which strangers pass a search, against the rate that was asked for, before and after
// a calibration on other people. For a folder per person, it prints one JSON object for each size
// and rate; bench/accuracy.py runs it.

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <iostream>
#include <numeric>
#include <span>

#include "core/collect.h"
#include "engine/parts.h"
#include "evaluate/calibration.h"
#include "evaluate/people.h"
#include "likeness/evaluate.h"

namespace likeness {
namespace {

constexpr std::size_t kSplits = 200;
constexpr std::array kRates = {1e-2, 1e-3};

// Half the people calibrate, up to these; each with as many photos as `calibrate` takes.
constexpr std::size_t kMostCalibrating = 1000;
constexpr std::size_t kPhotosEach = 10;

using Faces = std::vector<Eigen::Index>;

struct Outcomes {
  // Shares of the strangers' photos, at each rate.
  std::array<double, kRates.size()> usual{};
  std::array<double, kRates.size()> calibrated{};
  std::size_t unseen_photos = 0;
};

class Splitter {
 public:
  Splitter(const Engine& engine, Crowd crowd)
      : judge_(engine.parts().judge),
        crowd_(std::move(crowd)),
        scores_(Compare(judge_.comparator(), crowd_.plain, crowd_.with_mirror)),
        faces_(crowd_.people()) {
    for (Eigen::Index i = 0; i < scores_.rows(); ++i) faces_[crowd_.owners[i]].push_back(i);
  }

  // For each of `sizes`, which rise. People are enrolled from the front of a random order, and
  // calibrate from its back.
  [[nodiscard]] std::vector<Outcomes> Run(std::size_t seed,
                                          const std::vector<std::size_t>& sizes) const {
    std::mt19937 random = SeededRandom(seed);
    std::vector<Faces> people = faces_;
    std::ranges::shuffle(people, random);
    const std::size_t unseen = people.size() - std::min(kMostCalibrating, (people.size() + 1) / 2);
    const std::string calibration = Calibration(std::span(people).subspan(unseen));

    const ModelInfo& model = judge_.model();
    const std::shared_ptr<Store> store = BlankStore({model.name, model.digest, model.dimensions});
    Roster roster(std::filesystem::path(), judge_, store);
    Faces enrolled;
    std::vector<Outcomes> outcomes;
    for (const std::size_t size : sizes) {
      while (enrolled.size() < size) {
        const Faces& own = people[enrolled.size()];
        const auto features =
            crowd_.with_mirror.row(enrolled.emplace_back(own[random() % own.size()]));
        store->Transact([&] {
          store->AddSample(store->AddPerson(std::to_string(enrolled.size())),
                           {.embedding = {features.begin(), features.end()}, .crop = "none"});
        });
      }
      const auto passing = [&](const std::string& stored, std::size_t end, auto& shares) {
        store->Transact([&] { store->SetCalibration(stored); });
        Faces strangers;
        for (std::size_t i = size; i < end; ++i)
          strangers.insert(strangers.end(), people[i].begin(), people[i].end());
        const Eigen::ArrayXf best = scores_(strangers, enrolled).rowwise().maxCoeff();
        for (std::size_t i = 0; i < kRates.size(); ++i) {
          shares.at(i) =
              static_cast<double>((best >= roster.SearchThreshold(kRates.at(i)).score).count()) /
              static_cast<double>(best.size());
        }
        return strangers.size();
      };
      Outcomes& outcome = outcomes.emplace_back();
      passing("", people.size(), outcome.usual);
      outcome.unseen_photos = passing(calibration, unseen, outcome.calibrated);
    }
    return outcomes;
  }

 private:
  [[nodiscard]] std::string Calibration(std::span<const Faces> people) const {
    Crowd part;
    Faces taken;
    for (std::size_t person = 0; person < people.size(); ++person) {
      const Faces& own = people[person];
      const std::size_t count = std::min(own.size(), kPhotosEach);
      for (std::size_t i = 0; i < count; ++i) taken.push_back(own[i * own.size() / count]);
      part.owners.resize(taken.size(), person);
    }
    part.plain = crowd_.plain(taken, Eigen::placeholders::all);
    part.with_mirror = crowd_.with_mirror(taken, Eigen::placeholders::all);
    part.photos.resize(taken.size());
    SiteCalibration site = CrowdScores(judge_.comparator(), part, CrowdScores::kFewestPeople)
                               .FitSite(judge_.rule().curve);
    site.comparator = judge_.comparator_id();
    return ToText(site);
  }

  const Judge& judge_;
  Crowd crowd_;
  Rows scores_;
  std::vector<Faces> faces_;  // By person.
};

void Report(const std::string& model, const std::string& folder,
            const std::vector<std::size_t>& sizes) {
  const Engine engine({.model = model});
  const Splitter splitter(engine,
                          EmbedCrowd(engine, ListPeoplePhotos(folder), {}, DefaultCacheFolder()));
  const auto splits =
      Collect(kSplits, 0, [&](std::size_t seed) { return splitter.Run(seed, sizes); });
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    for (std::size_t rate = 0; rate < kRates.size(); ++rate) {
      const auto mean = [&](const auto& part) {
        return std::transform_reduce(splits.begin(), splits.end(), 0.0, std::plus(),
                                     [&](const auto& split) { return part(split[size]); }) /
               kSplits;
      };
      std::cout << nlohmann::json{{"enrolled", sizes[size]},
                                  {"asked", kRates.at(rate)},
                                  {"usual",
                                   mean([&](const Outcomes& of) { return of.usual.at(rate); })},
                                  {"calibrated", mean([&](const Outcomes& of) {
                                     return of.calibrated.at(rate);
                                   })},
                                  {"unseen_photos", mean([](const Outcomes& of) {
                                     return static_cast<double>(of.unseen_photos);
                                   })}}
                << '\n';
    }
  }
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  const std::span arguments(argv, argc);
  if (arguments.size() < 4) {
    std::cerr << "usage: asked_rates PACK FOLDER_PER_PERSON SIZE...\n";
    return 2;
  }
  try {
    std::vector<std::size_t> sizes;
    for (const char* size : arguments.subspan(3)) sizes.push_back(std::stoul(size));
    likeness::Report(arguments[1], arguments[2], sizes);
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "asked_rates: " << failure.what() << '\n';
    return 2;
  }
}
