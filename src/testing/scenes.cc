#include "testing/scenes.h"

#include <format>
#include <fstream>

#include "video/source.h"

namespace likeness::test {

Scene operator+(Scene first, const Scene& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

fs::path Clip(const std::string& name) { return Shared("data/videos") / (name + ".mkv"); }

Scene Frames(const std::string& clip) {
  Scene scene;
  const auto source = OpenRecording(Clip(clip));
  for (auto frame = source->Next(); frame && scene.size() < 20; frame = source->Next()) {
    if (frame->moment.frame % 3 == 0) scene.push_back(frame->picture->pixels());
  }
  return scene;
}

Scene Held(const cv::Mat& still, int frames) {
  Scene scene(frames, still);
  return scene;
}

Scene Nobody(int frames) { return Held(cv::Mat::zeros(480, 640, CV_8UC3), frames); }

Words Decisions(const Ran& ran) {
  Words decisions;
  for (const Json& event : ran.Objects()) {
    std::string text = event.value("/error/code"_json_pointer, event.value("reason", ""));
    for (const char* field : {"person", "detail"}) {
      if (event.value(field, Json()).is_string()) text += " " + event[field].get<std::string>();
    }
    if (event.contains("decision")) {
      EXPECT_EQ(event["decision"] == "granted", event["reason"] == "match");
    }
    decisions.push_back(text);
  }
  return decisions;
}

void AtTheDoor::SetUp() {
  REQUIRE_SHARED();
  environment["LIKENESS_MODELS"] = BuiltModels();
  environment["LIKENESS_GALLERY"] = Path("gallery.db");
  Do({"enroll", "Ann", "--camera", Clip("again")});
}

// The numbers have no leading zeros, so they must be sorted as numbers.
fs::path AtTheDoor::Record(const Scene& scene) {
  const fs::path folder = std::format("scene{}", ++recordings_);
  for (std::size_t i = 0; i < scene.size(); ++i) {
    std::ofstream(Path(folder / std::format("{}.jpg", i))) << EncodeJpeg(scene[i].clone());
  }
  return Path(folder);
}

fs::path AtTheDoor::RecordVideo(const Scene& scene) {
  const fs::path folder = Record(scene);
  fs::path video = folder.string() + ".mp4";
  const Ran made = Beside({Tool("bin/ffmpeg"), "-r", "10", "-i", folder / "%d.jpg", "-crf", "15",
                           "-preset", "ultrafast", video})
                       .Finish();
  EXPECT_EQ(made.status, 0) << made.err;
  return video;
}

Ran AtTheDoor::Watch(const fs::path& camera, Words options, const std::string& typed) {
  options.insert(options.begin(), {"gate", "--camera", camera});
  Background gate = Launch(options);
  gate.Type(typed);
  return gate.Finish();
}

}  // namespace likeness::test
