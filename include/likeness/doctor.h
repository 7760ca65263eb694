#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "likeness/engine.h"

namespace likeness {

struct Diagnosis {
  enum class Status : std::uint8_t { kOk, kNote, kFailed };

  // "cpu", "pack", "gallery", "video", "camera" or "training".
  std::string check;
  Status status = Status::kOk;
  // Unless all is well, it ends with the next step.
  std::string message;
};

// Tries the CPU, each pack, every record of the gallery, and each camera, as a gate takes it. With
// no camera named it tries the machine's first, if there is one. It changes nothing.
void Diagnose(const EngineOptions& options, std::span<const std::string> cameras,
              const std::function<void(const Diagnosis&)>& report);

}  // namespace likeness
