// Floors under the figures of docs/accuracy.md, and what only many real people can show.

#include <fstream>

#include "testing/program.h"

namespace likeness::test {
namespace {

class RealData : public WithProgram {
 protected:
  void SetUp() override {
    REQUIRE_SHARED();
    environment["LIKENESS_MODELS"] = BuiltModels();
  }

  // The first photos of a list of the turnstile test.
  static std::vector<fs::path> Listed(const std::string& list, std::size_t most) {
    std::vector<fs::path> photos;
    std::ifstream lines(Shared("data/lfw/open-set") / list);
    for (std::string line; photos.size() < most && lines >> line;)
      photos.push_back(Shared("data/lfw/images") / line);
    return photos;
  }

  void LayOutStaff(std::size_t people) {
    for (const fs::path& photo : Listed("gallery.txt", people)) {
      fs::create_symlink(photo, Path("staff" / photo.parent_path().filename() / "photo.jpg"));
    }
  }

  // How many photos of the list get their folder's name, and how many get another.
  std::pair<int, int> CountNames(const std::string& list) {
    Words identify = {"identify", "--main-face", "--json"};
    for (const fs::path& photo : Listed(list, 9999)) identify.push_back(photo);
    std::pair<int, int> counts;
    for (const Json& line : Run(identify).Objects()) {
      const std::string name = fs::path(line["photo"].get<std::string>()).parent_path().filename();
      for (const Json& face : line.at("faces")) {
        if (!face["person"].is_null()) ++(face["person"] == name ? counts.first : counts.second);
      }
    }
    return counts;
  }

  Json EvaluateLfw(const std::string& pack) {
    return Do({"evaluate", "--pairs", Shared("data/lfw/pairs.txt"), "--images",
               Shared("data/lfw/images"), "--model", pack});
  }
};

TEST_F(RealData, StandardOnLfw) {
  const Json report = EvaluateLfw("standard");
  EXPECT_EQ(report["pairs"], 6000);
  EXPECT_GE(report["accuracy"], 0.995);
  EXPECT_GE(report["verify"]["true_accepts"], 0.965 * 3000);
}

TEST_F(RealData, DlibOnLfw) {
  const Json report = EvaluateLfw("dlib");
  EXPECT_GE(report["accuracy"], 0.989);
  EXPECT_GE(report["verify"]["true_accepts"], 0.75 * 3000);
}

TEST_F(RealData, StandardAtTheTurnstile) {
  LayOutStaff(1000);
  Run({"enroll", "--from", "staff"});
  EXPECT_GE(Run({"people", "list", "--json"}).Objects().size(), 970U);
  const auto [right, wrong] = CountNames("known.txt");
  EXPECT_GE(right, 0.9 * 2156);
  EXPECT_LE(wrong, 4);
  EXPECT_LE(CountNames("strangers.txt").second, 4);
}

TEST_F(RealData, AKilledFolderEnrolmentKeepsWhatItReportedAndResumes) {
  LayOutStaff(201);
  ASSERT_GT(fs::remove_all(Path("staff/John_McEnroe")), 0U);  // Two faces of one size.
  GSubprocess* process = Start({"enroll", "--from", "staff", "--force", "--json"});
  std::string start(2000, '\0');
  g_input_stream_read_all(g_subprocess_get_stdout_pipe(process), start.data(), start.size(),
                          nullptr, nullptr, nullptr);
  g_subprocess_force_exit(process);
  const Ran killed = Finish(process);
  ASSERT_LT(killed.status, 0);
  const std::size_t reported = std::ranges::count(start + killed.out, '\n');
  const std::size_t kept = Run({"people", "list", "--json"}).Objects().size();
  EXPECT_GE(kept, reported);

  std::size_t added = 0;
  for (const Json& line : Run({"enroll", "--from", "staff", "--force", "--json"}).Objects()) {
    EXPECT_EQ(line["samples"], 1) << line;
    added += line["added"].get<std::size_t>();
  }
  EXPECT_EQ(kept + added, 200U);
}

}  // namespace
}  // namespace likeness::test
