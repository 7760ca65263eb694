#include "cli/common.h"

#include <glib.h>

#include <format>

#include "core/files.h"

namespace likeness::cli {

GalleryPlace PlaceOf(const Arguments& arguments) {
  const EngineOptions& options = arguments.engine;
  return {options.gallery.empty() ? Gallery::DefaultFile() : options.gallery, options.key};
}

Gallery OpenGallery(const Arguments& arguments) {
  return Gallery(PlaceOf(arguments).address, arguments.engine.key);
}

Engine OpenEngine(const Arguments& arguments, Needs needs, Console& console) {
  EngineOptions options = arguments.engine;
  if (needs == Needs::kGallery) options.gallery = PlaceOf(arguments).address;
  Engine engine = [&] {
    try {
      return Engine(options);
    } catch (const Error& error) {
      if (needs == Needs::kGallery || options.model.empty() ||
          error.code() != ErrorCode::kModelMismatch)
        throw;
      options.gallery.clear();
      return Engine(options);
    }
  }();
  if (engine.uses_fallback_model()) {
    console.Note(
        "using the weaker `dlib` pack; `likeness models get standard` gets the better one.");
  }
  return engine;
}

EngineOptions Overridden(EngineOptions file, const Arguments& arguments) {
  const EngineOptions& given = arguments.engine;
  if (!given.gallery.empty()) file.gallery = given.gallery;
  if (!given.model.empty()) file.model = given.model;
  if (!given.key.empty()) file.key = given.key;
  if (given.offline_minutes) file.offline_minutes = given.offline_minutes;
  if (given.threads != 0) file.threads = given.threads;
  if (given.false_accept_rate) file.false_accept_rate = given.false_accept_rate;
  if (const char* models = g_getenv("LIKENESS_MODELS"); models != nullptr && *models != '\0')
    file.models_folder = models;
  file.gallery = PlaceOf({.engine = file}).address;
  return file;
}

std::string SaveCrop(const std::filesystem::path& folder, const std::string& id,
                     const std::string& jpeg) {
  const std::filesystem::path file = folder / (id + ".jpg");
  std::filesystem::create_directories(folder);
  WriteFile(file, jpeg, 0600);
  return file;
}

int ReportFailures(const std::vector<PhotoFailure>& failures, Console& console) {
  int status = kDone;
  for (const auto& [photo, error] : failures) {
    if (error.code() == ErrorCode::kNoFace) {
      console.Note(error.what());
    } else {
      console.Fail(error, {{"photo", photo}});
      status = kFailed;
    }
  }
  return status;
}

}  // namespace likeness::cli
