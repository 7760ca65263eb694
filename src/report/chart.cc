#include "report/chart.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "report/html.h"

namespace likeness {
namespace {

// Of the plot, in a picture of 520 x 340.
constexpr double kLeft = 76;
constexpr double kRight = 500;
constexpr double kTop = 12;
constexpr double kBottom = 292;

double Along(const Axis& axis, double value) {
  value = std::clamp(value, axis.low, axis.high);
  return axis.logarithmic ? std::log(value / axis.low) / std::log(axis.high / axis.low)
                          : (value - axis.low) / (axis.high - axis.low);
}

// Powers of ten, or multiples of 1, 2 or 5 times one.
std::vector<double> Ticks(const Axis& axis) {
  const auto scaled = [&](double value) { return axis.logarithmic ? std::log10(value) : value; };
  const double rough = (scaled(axis.high) - scaled(axis.low)) / 7;
  double step = std::pow(10, std::ceil(std::log10(rough)));
  if (const double finer = step / (step / 5 >= rough ? 5 : 2); finer >= rough) step = finer;
  if (axis.logarithmic) step = std::max(step, 1.0);
  std::vector<double> ticks;
  for (auto i = std::llround(std::ceil((scaled(axis.low) / step) - 1e-9)); ticks.size() < 10; ++i) {
    const double tick = static_cast<double>(i) * step;
    if (!(tick <= scaled(axis.high) + (step * 1e-9))) break;
    ticks.push_back(axis.logarithmic ? std::pow(10, tick) : tick);
  }
  return ticks;
}

}  // namespace

std::string Chart(const std::string& title, const Axis& x, const Axis& y,
                  const std::vector<Series>& series) {
  const auto across = [&](double value) { return std::lerp(kLeft, kRight, Along(x, value)); };
  const auto down = [&](double value) { return std::lerp(kBottom, kTop, Along(y, value)); };
  std::string html =
      std::format(R"(<figure><h3>{0}</h3><svg viewBox="0 0 520 340" role="img" aria-label="{0}">)",
                  Escaped(title));
  for (const double tick : Ticks(x)) {
    html += std::format(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="310">{3}</text>)",
        across(tick), kTop, kBottom, x.label(tick));
  }
  for (const double tick : Ticks(y)) {
    html += std::format(
        R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text class="end" x="70" y="{0:.1f}" dy="4">{3}</text>)",
        down(tick), kLeft, kRight, y.label(tick));
  }
  html += std::format(
      R"svg(<text x="288" y="333">{}</text><text transform="translate(12 152) rotate(-90)">{}</text>)svg",
      Escaped(x.title), Escaped(y.title));
  std::string legend;
  for (const auto& [name, style, points, dots] : series) {
    std::string line;
    for (const auto& [a, b] : points) {
      if (std::isnan(a) || std::isnan(b)) continue;
      line += std::format("{:.1f},{:.1f} ", across(a), down(b));
      if (dots)
        html += std::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="3"/>)", style,
                            across(a), down(b));
    }
    html += std::format(R"(<polyline class="{}" points="{}"/>)", style, line);
    legend += std::format(R"(<span class="key {}">{}</span>)", style, Escaped(name));
  }
  return std::format("{}</svg><figcaption>{}</figcaption></figure>\n", html, legend);
}

}  // namespace likeness
