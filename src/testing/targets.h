#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <functional>

namespace likeness::test {

// Runs `check` with the kernels of each kind of CPU that this one can stand for.
inline void ForEachCpuTarget(const std::function<void()>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace likeness::test
