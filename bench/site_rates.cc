// How often strangers pass when everyone is photographed at one site. For a folder per person, it
// prints one JSON object; bench/accuracy.py runs it.

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>

#include "core/collect.h"
#include "core/files.h"
#include "likeness/engine.h"
#include "tool.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kSplits = 200;

struct Subject {
  PersonPhotos files;
  std::vector<std::optional<EmbeddedFace>> faces;  // For each photo; none where no face is found.
};

struct Tally {
  double hits = 0;
  double tries = 0;

  void Add(bool hit) {
    hits += hit ? 1 : 0;
    ++tries;
  }
  [[nodiscard]] double rate() const { return hits / tries; }
};

std::vector<Subject> EmbedAll(const Engine& engine, const fs::path& folder) {
  std::vector<Subject> subjects;
  for (const PersonPhotos& person : ListPeoplePhotos(folder)) {
    const auto embed = [&](std::size_t i) -> std::optional<EmbeddedFace> {
      const std::vector<EmbeddedFace> main =
          engine.Embed(person.photos[i], FaceScope::kMain, {.mirror = true});
      return main.empty() ? std::nullopt : std::optional(main.front());
    };
    subjects.push_back({person, Collect(person.photos.size(), 0, embed)});
  }
  return subjects;
}

// Every pair of photos of two people.
double PairsAccepted(const Engine& engine, const std::vector<Subject>& subjects) {
  Tally total;
  const auto against_earlier = [&](std::size_t i) {
    Tally tally;
    for (const Subject& other : std::span(subjects).first(i)) {
      for (const auto& a : subjects[i].faces) {
        for (const auto& b : other.faces) {
          if (!a || !b || (a->flaw != Flaw::kNone && b->flaw != Flaw::kNone)) continue;
          tally.Add(engine.Verify(*a, *b).match);
        }
      }
    }
    return tally;
  };
  for (const Tally& tally : Collect(subjects.size(), 0, against_earlier)) {
    total = {total.hits + tally.hits, total.tries + tally.tries};
  }
  return total.rate();
}

// Takes random photos until one enrols, as an operator would. Returns its index.
std::optional<std::size_t> EnrollOne(Engine& engine, const PersonPhotos& person,
                                     std::mt19937& random) {
  for (int attempt = 0; attempt < 5; ++attempt) {
    const std::size_t photo = random() % person.photos.size();
    if (Attempt([&] { return engine.Enroll(person.name, {person.photos[photo]}); })) {
      return photo;
    }
  }
  return std::nullopt;
}

struct Split {
  double strangers_named = 0;
  double named_right = 0;
};

Split RunSplit(const std::string& model, const std::vector<Subject>& subjects, std::size_t enrolled,
               unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::size_t> order(subjects.size());
  std::ranges::iota(order, 0);
  std::ranges::shuffle(order, random);

  const ScratchFolder scratch(fs::temp_directory_path());
  Engine engine({.gallery = scratch.path() / "gallery.db", .model = model, .threads = 1});
  std::vector<std::optional<std::size_t>> taken(order.size());
  for (std::size_t i = 0; i < enrolled; ++i) {
    taken[i] = EnrollOne(engine, subjects[order[i]].files, random);
  }
  Tally strangers;
  Tally known;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto& [files, faces] = subjects[order[i]];
    for (std::size_t photo = 0; photo < faces.size(); ++photo) {
      const std::optional<EmbeddedFace>& face = faces[photo];
      const std::optional<Person> named = face ? engine.Identify(*face).person : std::nullopt;
      if (i >= enrolled && face) strangers.Add(named.has_value());
      if (i < enrolled && photo != taken[i]) known.Add(named && named->name == files.name);
    }
  }
  return {strangers.rate(), known.rate()};
}

nlohmann::json MeasureSite(const std::string& model, const fs::path& folder) {
  const Engine engine({.model = model});
  const std::vector<Subject> subjects = EmbedAll(engine, folder);
  nlohmann::json result = {{"pairs_accepted", PairsAccepted(engine, subjects)}};
  for (const std::size_t enrolled : {std::size_t{1}, std::size_t{5}, subjects.size() / 2}) {
    Split mean;
    const auto run = [&](std::size_t seed) { return RunSplit(model, subjects, enrolled, seed); };
    for (const Split& split : Collect(kSplits, 0, run)) {
      mean.strangers_named += split.strangers_named / kSplits;
      mean.named_right += split.named_right / kSplits;
    }
    result["galleries"].push_back({{"enrolled", enrolled},
                                   {"strangers_named", mean.strangers_named},
                                   {"named_right", mean.named_right}});
  }
  return result;
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  return likeness::RunTool(argc, argv, "site_rates PACK FOLDER_PER_PERSON", 2, [](auto words) {
    std::cout << likeness::MeasureSite(words[0], words[1]) << '\n';
  });
}
