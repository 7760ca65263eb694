// An evaluation as one HTML page.

#include <format>
#include <span>

#include "core/digest.h"
#include "core/files.h"
#include "core/phrases.h"
#include "engine/analyzer.h"
#include "face/geometry.h"
#include "likeness/evaluate.h"
#include "report/figures.h"
#include "report/html.h"

namespace likeness {
namespace {

constexpr std::size_t kMostSuspects = 24;

class Cards {
 public:
  Cards(const Evaluation& evaluation, const Dataset& dataset)
      : evaluation_(evaluation), dataset_(dataset) {}

  [[nodiscard]] std::string Mistakes(
      const char* title, const std::vector<VerificationRates::Mistake>& mistakes) const {
    std::string cards;
    for (const auto& [a, b, score] : mistakes) cards += Card(Measured(score), a, b);
    return std::format("{}<div class=\"cards\">{}</div>\n", Tagged("h3", title), cards);
  }

  [[nodiscard]] std::string Suspects() const {
    const std::vector<Suspect>& suspects = evaluation_.suspects;
    if (suspects.empty()) return Tagged("p", "None was found.");
    const std::size_t shown = std::min(suspects.size(), kMostSuspects);
    std::string cards;
    for (const Suspect& suspect : std::span(suspects).first(shown)) {
      cards += suspect.other_score
                   ? Card("Like someone else. " + Measured(*suspect.other_score), suspect.item,
                          suspect.other_item)
                   : Card("Unlike its person. " + Measured(suspect.own_score.value_or(0)),
                          suspect.item, suspect.own_item);
    }
    return std::format(
        "<p>The photo on the left is in doubt. {} of {} are shown.</p><div "
        "class=\"cards\">{}</div>\n",
        shown, Count(suspects.size(), ""), cards);
  }

 private:
  [[nodiscard]] std::string Measured(float score) const {
    return (IsDistance(evaluation_.metric) ? "Distance " : "Score ") +
           ScoreText(evaluation_.metric, score);
  }

  [[nodiscard]] std::string Card(const std::string& text, std::size_t a, std::size_t b) const {
    return std::format("<section class=\"card\">{}<div>{}{}</div></section>\n", Tagged("b", text),
                       Face(a), Face(b));
  }

  [[nodiscard]] std::string Image(std::size_t item) const {
    const Box& box = evaluation_.boxes.at(item);
    Picture picture(dataset_.items.at(item).photo);
    picture.Resolve(128 / Extent(box));
    return std::format(R"(<img alt="" src="data:image/jpeg;base64,{}">)",
                       ToBase64(CropFace(picture, box)));
  }

  // With no picture for a ready embedding, or for a photo that has gone since.
  [[nodiscard]] std::string Face(std::size_t item) const {
    const std::filesystem::path& photo = dataset_.items.at(item).photo;
    const std::string& person = dataset_.items[item].person;
    const std::string name =
        photo.empty() ? ItemName(dataset_, item)
                      : (person.empty() ? photo.parent_path().filename() / photo.filename()
                                        : photo.filename())
                            .string();
    return std::format("<figure>{}<figcaption>{}{}</figcaption></figure>",
                       Attempt([&] { return Image(item); }).value_or(""),
                       person.empty() || photo.empty() ? "" : Tagged("b", person) + "<br>",
                       Escaped(name));
  }

  const Evaluation& evaluation_;
  const Dataset& dataset_;
};

}  // namespace

void CheckReportFile(const std::filesystem::path& file) {
  if (file.extension() != ".html" && file.extension() != ".htm") {
    throw Error(
        ErrorCode::kInvalidArgument,
        std::format("the report '{}' is a web page. End its name in .html.", file.string()));
  }
  std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
}

void WriteReport(const Evaluation& evaluation, const Dataset& dataset,
                 const std::filesystem::path& file) {
  std::string html = PageStart("Evaluation", Headlines(evaluation, dataset));
  html += std::format("<div class=\"charts\">{}</div>\n<h2>Rates</h2>", Figures(evaluation));
  for (const TextTable& table : Tables(evaluation)) html += ToHtml(table);
  const Cards cards(evaluation, dataset);
  html += "<h2>The worst mistakes</h2>" +
          cards.Mistakes("Two people, most alike", evaluation.verification.highest_different) +
          cards.Mistakes("One person, least alike", evaluation.verification.lowest_same) +
          "<h2>Likely mislabelled photos</h2>" + cards.Suspects();
  if (!evaluation.failures.empty()) html += "<h2>Failures</h2>";
  for (const PhotoFailure& failure : evaluation.failures)
    html += Tagged("div", failure.error.what());
  WriteFile(file, html + "</html>\n", 0600);
}

}  // namespace likeness
