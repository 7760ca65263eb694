#include "report/html.h"

#include <glib.h>

#include <format>

namespace likeness {
namespace {

constexpr const char* kHead = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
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
)html";

}  // namespace

std::string Escaped(const std::string& text) {
  g_autofree const char* valid = g_utf8_make_valid(text.data(), std::ssize(text));
  g_autofree const char* escaped = g_markup_escape_text(valid, -1);
  return escaped;
}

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

std::string PageStart(const std::string& title, const std::vector<std::string>& headlines) {
  std::string html = kHead + Tagged("title", "Likeness: " + title) + Tagged("h1", title) + "\n<ul>";
  for (const std::string& line : headlines) html += Tagged("li", line);
  return html + "</ul>\n";
}

}  // namespace likeness
