// gallery check.

#include "likeness/checkup.h"

#include <cmath>
#include <format>

#include "cli/commands.h"
#include "cli/common.h"
#include "report/tables.h"

namespace likeness::cli {
namespace {

Json Brief(const Person& person) { return {{"id", person.id}, {"person", person.name}}; }

Json Brief(const Checkup::Sample& found) {
  Json object = Brief(found.person);
  object.update({{"sample", found.sample.id}, {"enrolled_at", found.sample.enrolled_at}});
  return object;
}

Lines InWords(const Checkup& checkup, const std::string& model) {
  const auto promise = [](const Threshold& threshold, const char* tries) {
    return std::format(
        "{:.3f}, which a stranger reaches at most once in {}{}.", threshold.score,
        Count(std::llround(1 / threshold.false_accept_rate), tries, tries),
        threshold.extrapolated ? " (extrapolated: rarer than the calibration could show)" : "");
  };
  const auto& site = checkup.calibration;
  return {std::format("{} with {}, under the pack {}.", Count(checkup.people, "person", "people"),
                      Count(checkup.samples, "photo"), model),
          "To be named today, a face must score " + promise(checkup.search, "searches"),
          "That threshold rises as more people are enrolled, so that the rate stays the same.",
          "To match as one person, two photos must score " + promise(checkup.verification, "tries"),
          site ? std::format("Both rest on this site's calibration of {:.10}, on {} of {}.",
                             site->fitted_at, Count(site->photos, "photo"),
                             Count(site->people, "person", "people"))
               : "Both rest on the pack's curve and a safety margin; `likeness calibrate DIR` "
                 "measures your site."};
}

}  // namespace

int RunGalleryCheck(const Arguments& arguments, Console& console) {
  const Engine engine = OpenEngine(arguments, Needs::kGallery, console);
  const Checkup checkup = CheckGallery(engine, console.progress());
  Lines lines = InWords(checkup, engine.model().name);
  Json object = {
      {"model", engine.model().name}, {"people", checkup.people}, {"samples", checkup.samples}};
  object.update(ToJson(checkup.search));
  object.update({{"verify", ToJson(checkup.verification)},
                 {"calibration", nullptr},
                 {"meaning", lines[1]},
                 {"look_alikes", Json::array()},
                 {"poor_samples", Json::array()},
                 {"misfits", Json::array()}});
  if (const auto& site = checkup.calibration) {
    object["calibration"] = {
        {"fitted_at", site->fitted_at}, {"people", site->people}, {"photos", site->photos}};
  }

  TextTable alike = {
      "Look-alikes: remove one if they are one person; else `people set --mode badge+face`",
      {"Person", "Person", "Score"}};
  for (const auto& [a, b, score] : checkup.look_alikes) {
    object["look_alikes"].push_back(
        {{"people", {Brief(a), Brief(b)}}, {"score", RoundedScore(score)}});
    alike.rows.push_back({a.name, b.name, ScoreText({}, score)});
  }
  TextTable poor = {"Poor samples: enrol the person again from a good photo",
                    {"Person", "Sample", "Flaw"}};
  for (const Checkup::Sample& found : checkup.poor) {
    object["poor_samples"].emplace_back(Brief(found))["flaw"] = ToString(found.sample.flaw);
    poor.rows.push_back(
        {found.person.name, found.sample.id, std::string(ToString(found.sample.flaw))});
  }
  TextTable misfits = {
      "Samples that do not fit their person: look with `people show NAME --crops DIR`",
      {"Person", "Sample", "Score"}};
  for (const Checkup::Sample& found : checkup.misfits) {
    object["misfits"].emplace_back(Brief(found))["score"] = RoundedScore(found.score);
    misfits.rows.push_back({found.person.name, found.sample.id, ScoreText({}, found.score)});
  }
  const std::size_t said = lines.size();
  for (const TextTable& table : {alike, poor, misfits}) {
    if (!table.rows.empty()) std::ranges::move(table.Lines(), std::back_inserter(lines));
  }
  if (lines.size() == said)
    lines.emplace_back("No look-alikes, poor samples or samples that do not fit their person.");
  console.Print(object, lines);
  return kDone;
}

}  // namespace likeness::cli
