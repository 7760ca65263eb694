#pragma once

#include <string>

#include "network/graph.h"

namespace likeness {

// These read published files that have passed their hash check. They are not for other input.

// Espressif's int8 MBF embedder, with its weights widened to float.
[[nodiscard]] Graph ImportEspdl(const std::string& file);

// dlib's face recognition ResNet.
[[nodiscard]] Graph ImportDlibResnet(const std::string& file);

// dlib's frontal face detector, serialised: it loads a hundred times faster than it is built.
[[nodiscard]] std::string SerializedHogDetector();

}  // namespace likeness
