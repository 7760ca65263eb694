#pragma once

#include <filesystem>
#include <string>

#include "cli/arguments.h"
#include "cli/console.h"

namespace likeness::cli {

// --gallery, or the default.
[[nodiscard]] std::filesystem::path GalleryFile(const Arguments& arguments);

enum class Needs : std::uint8_t { kPhotosOnly, kGallery };

// A command on photos alone looks at a gallery only to take its pack, and only one that is named.
[[nodiscard]] Engine OpenEngine(const Arguments& arguments, Needs needs, Console& console);

// Writes folder/id.jpg for its owner alone, and returns that path.
[[nodiscard]] std::string SaveCrop(const std::filesystem::path& folder, const std::string& id,
                                   const std::string& jpeg);

// To so many decimals, so that a float prints short.
[[nodiscard]] double Rounded(double value, int decimals);
[[nodiscard]] inline double RoundedScore(float score) { return Rounded(score, 6); }

[[nodiscard]] Json ToJson(const Person& person);
[[nodiscard]] Json ToJson(const Threshold& threshold);

// "threshold 0.34; a stranger passes at most 1 time in 10,000"
[[nodiscard]] std::string Describe(const Threshold& threshold);

// One line.
[[nodiscard]] std::string Describe(const Event& event);

// "1 photo", "1,000 photos"
[[nodiscard]] std::string Count(std::size_t count, const std::string& noun,
                                const std::string& plural = {});

}  // namespace likeness::cli
