#include "core/phrases.h"

#include <cmath>
#include <format>

namespace likeness {

std::string Count(std::size_t count, const std::string& noun, const std::string& plural) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  if (noun.empty()) return text;
  if (count == 1) return text + " " + noun;
  return text + " " + (plural.empty() ? noun + "s" : plural);
}

std::string Odds(double rate) { return "1 in " + Count(std::llround(1 / rate), ""); }

std::string Percent(double share) {
  if (std::isnan(share)) return "-";
  const int decimals = share > 0 && share < 1e-3 ? -static_cast<int>(std::log10(share)) : 2;
  return std::format("{:.{}f}%", 100 * share, decimals);
}

std::string Describe(const Threshold& threshold) {
  if (threshold.false_accept_rate == 0) {
    return std::format("threshold {:.4g}, as given; it promises no error rate", threshold.score);
  }
  const std::string odds = Count(std::llround(1 / threshold.false_accept_rate), "");
  return std::format("threshold {:.3f}; a stranger passes at most 1 time in {}{}", threshold.score,
                     odds, threshold.extrapolated ? ", extrapolated" : "");
}

}  // namespace likeness
