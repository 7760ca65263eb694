#pragma once

#include <opencv2/core/mat.hpp>

#include <string>
#include <vector>

#include "testing/program.h"

namespace likeness::test {

// Frames in RGB, at 10 a second.
using Scene = std::vector<cv::Mat>;

[[nodiscard]] Scene operator+(Scene first, const Scene& second);

// `again` and `yes` show one person, and `book` and `walk` another.
[[nodiscard]] fs::path Clip(const std::string& name);

// The first two seconds of a clip.
[[nodiscard]] Scene Frames(const std::string& clip);
[[nodiscard]] Scene Held(const cv::Mat& still, int frames = 20);
[[nodiscard]] Scene Nobody(int frames);

// "reason person detail" for each event, less what it lacks.
[[nodiscard]] Words Decisions(const Ran& ran);

// A test with the standard pack, in which "Ann" is enrolled from the clip `again`.
class AtTheDoor : public WithProgram {
 protected:
  void SetUp() override;

  // A new folder of frames.
  fs::path Record(const Scene& scene);
  fs::path RecordVideo(const Scene& scene);

  // Runs a gate, with `typed` on its stdin.
  Ran Watch(const fs::path& camera, Words options = {}, const std::string& typed = {});

 private:
  int recordings_ = 0;
};

}  // namespace likeness::test
