// An evaluation as one HTML page, with no script and no link to anything else.

#include <glib.h>

#include <format>
#include <span>

#include "core/files.h"
#include "core/phrases.h"
#include "engine/analyzer.h"
#include "face/geometry.h"
#include "likeness/evaluate.h"
#include "report/chart.h"
#include "report/figures.h"
#include "report/tables.h"

namespace likeness {
namespace {

constexpr std::size_t kMostSuspects = 24;

constexpr const char* kHead = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Likeness: evaluation</title>
<style>
:root { color-scheme: light dark; --line: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; } h3 { font-size: 1rem; margin: 1.2rem 0 .3rem; }
figure { margin: 0; } figcaption { font-size: .85rem; overflow-wrap: anywhere; }
.charts, .cards { display: grid; gap: 1rem; }
.charts { grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); }
.cards { grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr)); }
.card { border: 1px solid var(--line); border-radius: 6px; padding: .6rem; }
.card div { display: flex; gap: .5rem; margin-top: .4rem; } .card figure { flex: 1; min-width: 0; }
.card img { width: 100%; display: block; border-radius: 4px; }
.wide { overflow-x: auto; } table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .2rem 1.4rem .2rem 0; border-bottom: 1px solid var(--line); }
svg text { fill: currentColor; font-size: 12px; text-anchor: middle; } svg .end { text-anchor: end; }
.grid { stroke: var(--line); }
.good { --colour: #1f78c8; } .bad { --colour: #d9590c; } .other { --colour: #8a55c4; }
.guide { --colour: #777; stroke-dasharray: 5 4; }
polyline { stroke: var(--colour); stroke-width: 2; fill: none; } circle { fill: var(--colour); }
polyline.area { fill: var(--colour); fill-opacity: .25; stroke-width: 1.2; }
.key { display: inline-block; margin-right: 1rem; }
.key::before { content: ""; display: inline-block; width: 1.2rem; margin-right: .35rem;
               vertical-align: middle; border-top: 3px solid var(--colour); }
.key.guide::before { border-top-style: dotted; }
</style>
<h1>Evaluation</h1>
)html";

std::string Tagged(const char* tag, const std::string& text) {
  return std::format("<{0}>{1}</{0}>", tag, Escaped(text));
}

std::string ToHtml(const TextTable& table) {
  std::string html = Tagged("h3", table.title) + R"(<div class="wide"><table><tr>)";
  for (const std::string& column : table.columns) html += Tagged("th", column);
  for (const TextTable::Row& row : table.rows) {
    html += "</tr>\n<tr>";
    for (const std::string& cell : row) html += Tagged("td", cell);
  }
  return html + "</tr></table></div>\n";
}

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
    const std::string jpeg = CropFace(picture, box);
    g_autofree const char* text =
        g_base64_encode(reinterpret_cast<const guchar*>(jpeg.data()), jpeg.size());
    return std::format(R"(<img alt="" src="data:image/jpeg;base64,{}">)", text);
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

void WriteReport(const Evaluation& evaluation, const Dataset& dataset,
                 const std::filesystem::path& file) {
  std::string html = std::string(kHead) + "<ul>";
  for (const std::string& line : Headlines(evaluation, dataset)) html += Tagged("li", line);
  html += std::format("</ul>\n<div class=\"charts\">{}</div>\n<h2>Rates</h2>", Figures(evaluation));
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
