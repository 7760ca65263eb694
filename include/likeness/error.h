#pragma once

#include <cstdint>
#include <exception>
#include <expected>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace likeness {

// What went wrong, for programs to branch on. docs/cli.md explains each code.
enum class ErrorCode : std::uint8_t {
  kInvalidArgument,
  kInvalidName,
  kInvalidData,
  kUnreadableImage,
  kImageTooLarge,
  kUnreadableVideo,
  kCameraUnavailable,
  kNoFace,
  kAmbiguousFace,
  kPoorImage,
  kUnknownPerson,
  kAmbiguousPerson,
  kNameTaken,
  kBadgeTaken,
  kWrongPerson,
  kDuplicatePerson,
  kModelNotFound,
  kModelExists,
  kInvalidModel,
  kModelMismatch,
  kNotCalibrated,
  kNoLivenessModel,
  kDownloadFailed,
  kGalleryNotFound,
  kGalleryUnusable,
  kGalleryBusy,
  kGalleryUnreachable,
  kGalleryLocked,
  kOutputFailed,
  kTrainingUnavailable,
  kTrainingDiverged,
  kInterrupted,
  kNotFound,
  kKeyNeeded,
  kForbidden,
  kRateLimited,
  kOverloaded,
  kRequestTooLarge,
  kIo,
  kInternal,
};

// The code's stable spelling, such as "unreadable_image".
[[nodiscard]] std::string_view ToString(ErrorCode code);

// What Likeness throws. The message names the cause and the next step.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  // `failure` itself if it is an Error; else an Error with its message.
  [[nodiscard]] static Error From(const std::exception& failure);

  [[nodiscard]] ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

// The result of one item of a batch, which goes on past a failure.
template <class T>
using Outcome = std::expected<T, Error>;

// Runs `work`, and keeps what it returns or throws.
template <class Work>
[[nodiscard]] auto Attempt(const Work& work) -> Outcome<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const std::exception& failure) {
    return std::unexpected(Error::From(failure));
  }
}

}  // namespace likeness
