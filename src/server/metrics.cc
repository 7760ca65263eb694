#include "server/metrics.h"

#include <cmath>
#include <format>

namespace likeness::server {
namespace {

std::string LabelText(Metrics::Labels labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    text += std::format("{}{}=\"", text.empty() ? "" : ",", name);
    for (const char letter : value) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter;
    }
    text += '"';
  }
  return text;
}

}  // namespace

void Metrics::Add(const std::string& name, Labels labels, double amount) {
  const std::scoped_lock lock(mutex_);
  values_[name][LabelText(labels)] += amount;
}

void Metrics::Set(const std::string& name, Labels labels, double value) {
  const std::scoped_lock lock(mutex_);
  values_[name][LabelText(labels)] = value;
}

void Metrics::Observe(const std::string& name, Labels labels, double seconds) {
  const std::scoped_lock lock(mutex_);
  Histogram& histogram = histograms_[name][LabelText(labels)];
  histogram.sum += seconds;
  for (const double bound :
       {0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, HUGE_VAL})
    histogram.at_most[bound] += seconds <= bound ? 1 : 0;
}

std::string Metrics::Text() {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& [name, series] : values_) {
    text += std::format("# TYPE likeness_{} {}\n", name,
                        name.ends_with("_total") ? "counter" : "gauge");
    for (const auto& [labels, value] : series)
      text +=
          std::format("likeness_{}{} {}\n", name, labels.empty() ? "" : '{' + labels + '}', value);
  }
  for (const auto& [name, series] : histograms_) {
    text += std::format("# TYPE likeness_{} histogram\n", name);
    for (const auto& [labels, histogram] : series) {
      for (const auto& [bound, count] : histogram.at_most) {
        text += std::format("likeness_{}_bucket{{{},le=\"{}\"}} {}\n", name, labels,
                            std::isinf(bound) ? "+Inf" : std::format("{}", bound), count);
      }
      text += std::format("likeness_{0}_sum{{{1}}} {2}\nlikeness_{0}_count{{{1}}} {3}\n", name,
                          labels, histogram.sum, histogram.at_most.at(HUGE_VAL));
    }
  }
  return text;
}

}  // namespace likeness::server
