#include "likeness/doctor.h"

#include <hwy/targets.h>
#include <unistd.h>

#include <format>
#include <mutex>
#include <thread>

#include "core/files.h"
#include "core/phrases.h"
#include "engine/parts.h"
#include "likeness/upkeep.h"
#include "video/ffmpeg.h"
#include "video/source.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;
using enum Diagnosis::Status;
using Remark = std::pair<Diagnosis::Status, std::string>;

Remark CheckCpu() {
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  const std::string facts =
      std::format("{}, with {}", Count(std::thread::hardware_concurrency(), "core"),
                  hwy::TargetName(targets.front()));
  if (targets.front() <= HWY_AVX2) return {kOk, facts};
  return {kNote, facts +
                     ". It is several times as fast with AVX2; in a virtual machine, pass the "
                     "host's CPU through."};
}

Remark CheckPack(const ModelInfo& pack, const EngineOptions& options) {
  if (!pack.problem.empty())
    return {pack.folder.empty() ? kNote : kFailed, std::format("{}: {}", pack.name, pack.problem)};
  if (pack.folder.empty())
    return {kNote, std::format("{0} is not installed. Run `likeness models get {0}`.", pack.name)};
  const Engine engine({.model = pack.name, .models_folder = options.models_folder});
  if (engine.has_liveness()) std::ignore = engine.parts().analyzer.liveness();
  if (!pack.calibrated)
    return {
        kNote,
        std::format("{0} loads, but cannot decide yet. Run `likeness calibrate DIR --model {0}`.",
                    pack.name)};
  return {kOk, std::format("{} loads, {} liveness", pack.name,
                           engine.has_liveness() ? "with" : "without")};
}

Remark CheckGalleryHealth(EngineOptions options) {
  const std::string name = options.place().name();
  if (!StoreExists(options.gallery)) return {kNote, NoGallery(name).what()};
  VerifyGallery(options.place());
  options.offline_minutes.reset();
  Engine(options).PrepareToIdentify();
  if (!IsPostgres(options.gallery)) {
    constexpr std::uintmax_t kLeastRoom = 100'000'000;
    if (access(options.gallery.c_str(), W_OK) != 0)
      return {kFailed, std::format("this user cannot write to '{}'. Run as its owner.", name)};
    if ((fs::status(options.gallery).permissions() & fs::perms::others_all) != fs::perms::none)
      return {kFailed, std::format("other users can open '{}'. Give it the mode 600.", name)};
    if (fs::space(options.gallery).available < kLeastRoom)
      return {kFailed, std::format("the disk of '{}' has under 100 MB free, and a door that cannot "
                                   "log stays shut. Free some.",
                                   name)};
  }
  const GalleryFacts facts = DescribeGallery(options.gallery);
  if (facts.model == "dlib") {
    return {kNote, std::format("'{}' is whole, but under the weaker pack dlib, which has no "
                               "liveness. Get `standard`, and run "
                               "`likeness gallery reembed --model standard`.",
                               name)};
  }
  return {kOk, std::format("'{}' is whole: {} with {}, {}", name,
                           Count(facts.people, "person", "people"), Count(facts.samples, "photo"),
                           facts.encrypted ? "encrypted" : "not encrypted")};
}

Remark CheckCamera(const std::string& camera) {
  std::mutex mutex;
  std::string trouble = "it gave no picture in 10 seconds.";
  const std::unique_ptr<FrameSource> source =
      OpenSource(camera, {}, [&](bool up, const std::string& report) {
        const std::scoped_lock lock(mutex);
        if (!up) trouble = report;
      });
  const Clock::time_point end = Clock::now() + std::chrono::seconds(10);
  do {
    if (const std::optional<Frame> frame = source->Next()) {
      const cv::Size size = frame->picture->size();
      return {kOk, std::format("it gives frames of {} x {}", size.width, size.height)};
    }
  } while (source->live() && Clock::now() < end);
  const std::scoped_lock lock(mutex);
  return {kFailed, trouble.substr(0, trouble.find(" Trying again")) +
                       " Check the source, and run this again."};
}

}  // namespace

void Diagnose(const EngineOptions& options, std::span<const std::string> cameras,
              const std::function<void(const Diagnosis&)>& report) {
  const auto check = [&](const char* topic, const std::function<Remark()>& work) {
    const Outcome<Remark> remark = Attempt(work);
    report(remark ? Diagnosis{topic, remark->first, remark->second}
                  : Diagnosis{topic, kFailed, remark.error().what()});
  };
  check("cpu", CheckCpu);
  for (const ModelInfo& pack : ModelLibrary(options.models_folder).List())
    check("pack", [&] { return CheckPack(pack, options); });
  check("gallery", [&] { return CheckGalleryHealth(options); });
  check("video", [] {
    std::ignore = Ffmpeg::Load();
    return Remark(kOk, "FFmpeg loads");
  });
  for (const std::string& camera : cameras) check("camera", [&] { return CheckCamera(camera); });
  if (cameras.empty()) {
    check("camera", [] {
      return fs::exists("/dev/video0")
                 ? CheckCamera("0")
                 : Remark(kNote, "none is plugged in. To try another, add --camera SOURCE.");
    });
  }
  check("training", [] {
    return fs::exists(ProgramModule("torch"))
               ? Remark(kOk, "built with LibTorch")
               : Remark(kNote,
                        "only `train metric` works here. For the rest, run `make trainer` in a "
                        "checkout of the source.");
  });
}

}  // namespace likeness
