#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace likeness {

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::function<std::string(double)> label;
};

struct Series {
  std::string name;
  // Of the page's style sheet, which gives the colour.
  std::string style;
  std::vector<std::pair<double, double>> points;
  bool dots = false;
};

// An HTML figure with inline SVG. Points outside an axis are drawn at its end.
[[nodiscard]] std::string Chart(const std::string& title, const Axis& x, const Axis& y,
                                const std::vector<Series>& series);

}  // namespace likeness
