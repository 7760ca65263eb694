#include "likeness/error.h"

#include <filesystem>

namespace likeness {

std::string_view ToString(ErrorCode code) {
  switch (code) {
    using enum ErrorCode;
    case kInvalidArgument:
      return "invalid_argument";
    case kInvalidName:
      return "invalid_name";
    case kInvalidData:
      return "invalid_data";
    case kUnreadableImage:
      return "unreadable_image";
    case kImageTooLarge:
      return "image_too_large";
    case kUnreadableVideo:
      return "unreadable_video";
    case kCameraUnavailable:
      return "camera_unavailable";
    case kNoFace:
      return "no_face";
    case kAmbiguousFace:
      return "ambiguous_face";
    case kPoorImage:
      return "poor_image";
    case kUnknownPerson:
      return "unknown_person";
    case kAmbiguousPerson:
      return "ambiguous_person";
    case kBadgeTaken:
      return "badge_taken";
    case kNameTaken:
      return "name_taken";
    case kWrongPerson:
      return "wrong_person";
    case kDuplicatePerson:
      return "duplicate_person";
    case kModelNotFound:
      return "model_not_found";
    case kModelExists:
      return "model_exists";
    case kInvalidModel:
      return "invalid_model";
    case kModelMismatch:
      return "model_mismatch";
    case kNotCalibrated:
      return "not_calibrated";
    case kNoLivenessModel:
      return "no_liveness_model";
    case kDownloadFailed:
      return "download_failed";
    case kGalleryNotFound:
      return "gallery_not_found";
    case kGalleryUnusable:
      return "gallery_unusable";
    case kGalleryBusy:
      return "gallery_busy";
    case kGalleryUnreachable:
      return "gallery_unreachable";
    case kGalleryLocked:
      return "gallery_locked";
    case kOutputFailed:
      return "output_failed";
    case kTrainingUnavailable:
      return "training_unavailable";
    case kTrainingDiverged:
      return "training_diverged";
    case kInterrupted:
      return "interrupted";
    case kNotFound:
      return "not_found";
    case kKeyNeeded:
      return "key_needed";
    case kForbidden:
      return "forbidden";
    case kRateLimited:
      return "rate_limited";
    case kOverloaded:
      return "overloaded";
    case kRequestTooLarge:
      return "request_too_large";
    case kIo:
      return "io_error";
    case kInternal:
      break;
  }
  return "internal_error";
}

Error Error::From(const std::exception& failure) {
  if (const auto* error = dynamic_cast<const Error*>(&failure)) return *error;
  if (const auto* io = dynamic_cast<const std::filesystem::filesystem_error*>(&failure)) {
    return {ErrorCode::kIo, "cannot use '" + io->path1().string() + "': " + io->code().message() +
                                ". Check the path and its permissions."};
  }
  return {ErrorCode::kInternal, failure.what()};
}

}  // namespace likeness
