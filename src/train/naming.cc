#include "train/naming.h"

#include <map>

#include "core/thinned.h"
#include "engine/parts.h"
#include "evaluate/main_faces.h"
#include "match/index.h"
#include "train/sampler.h"

namespace likeness {

std::vector<std::string> NameByFace(const Job& job) {
  constexpr std::size_t kPhotosPerFolder = 8;
  const Judge& judge = job.base.parts().judge;
  const float one_person = judge.rule().ToVerify({}).score;

  std::vector<std::string> people = job.data.people;
  std::map<std::string, Album> groups;
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (people[i].empty())
      people[i] = job.data.photos[i].filename().string() + " #" + std::to_string(i + 1);
    groups[people[i]].push_back(i);
  }
  std::vector<std::filesystem::path> photos;
  std::map<std::string, Album> samples;
  for (const auto& [name, album] : groups) {
    for (const std::size_t photo : Thinned(album, kPhotosPerFolder)) {
      samples[name].push_back(photos.size());
      photos.push_back(job.data.photos[photo]);
    }
  }
  const MainFaces faces = EmbedMainFaces(job.base, photos, job.workshop, job.finding);

  // Each group joins the first person whose face it has.
  Index known;
  for (auto& [name, rows] : samples) {
    std::erase_if(rows, [&](std::size_t row) { return !faces.entries[row].found; });
    if (rows.empty()) continue;
    const Rows face = faces.with_mirror(rows, Eigen::placeholders::all).colwise().mean();
    const auto best = known.Search(judge.comparator().Prepare(face, Side::kProbe)).best;
    if (best && best->score >= one_person) {
      for (const std::size_t photo : groups[name]) people[photo] = best->person;
    } else {
      known.Set(name, judge.comparator().Prepare(face, Side::kEnrolled));
    }
  }
  return people;
}

}  // namespace likeness
