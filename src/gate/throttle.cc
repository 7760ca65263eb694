#include "gate/throttle.h"

#include <algorithm>
#include <cmath>

namespace likeness {

double Throttle::Strike(const std::string& key, double now) {
  const std::scoped_lock lock(mutex_);
  const auto forgotten = [&](double time) { return now - time > policy_.memory; };
  std::erase_if(records_,
                [&](const auto& entry) { return forgotten(entry.second.failures.back()); });
  Record& record = records_[key];
  std::erase_if(record.failures, forgotten);
  record.failures.push_back(now);
  const int excess = static_cast<int>(record.failures.size()) - policy_.first_slowed;
  const double wait =
      excess < 0 ? 0 : std::min(std::ldexp(policy_.first_wait, excess), policy_.longest_wait);
  if (wait > 0) record.free_at = now + wait;
  return wait;
}

double Throttle::Wait(const std::string& key, double now) {
  const std::scoped_lock lock(mutex_);
  const auto record = records_.find(key);
  return record == records_.end() ? 0 : std::max(record->second.free_at - now, 0.0);
}

bool Throttle::Remembers(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  return records_.contains(key);
}

void Throttle::Forgive(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  records_.erase(key);
}

}  // namespace likeness
