#pragma once

#include <initializer_list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace likeness::server {

// Figures in Prometheus's text format. Safe on several threads.
class Metrics {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // A counter if the name ends in "_total", and else a gauge.
  void Add(const std::string& name, Labels labels, double amount = 1);
  void Set(const std::string& name, Labels labels, double value);
  // Into a histogram.
  void Observe(const std::string& name, Labels labels, double seconds);

  [[nodiscard]] std::string Text();

 private:
  struct Histogram {
    std::map<double, double> at_most;
    double sum = 0;
  };
  template <class Value>
  using Families = std::map<std::string, std::map<std::string, Value>>;  // By name, then by labels.

  std::mutex mutex_;
  Families<double> values_;
  Families<Histogram> histograms_;
};

}  // namespace likeness::server
