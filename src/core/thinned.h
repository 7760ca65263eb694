#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace likeness {

// Up to `count` of `all`, evenly spread.
template <class T>
[[nodiscard]] std::vector<T> Thinned(const std::vector<T>& all, std::size_t count) {
  std::vector<T> few(std::min(count, all.size()));
  for (std::size_t i = 0; i < few.size(); ++i) few[i] = all[i * all.size() / few.size()];
  return few;
}

}  // namespace likeness
