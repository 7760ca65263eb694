// The program as users and scripts meet it, with the pack that is always there.

#include <fcntl.h>
#include <opencv2/core.hpp>
#include <unistd.h>

#include <format>

#include "image/codec.h"
#include "testing/photos.h"
#include "testing/program.h"

namespace likeness::test {
namespace {

class Commands : public WithProgram {
 protected:
  Commands() {
    Copy(Astronaut(), "collins.png");
    Copy(Hopper(), "hopper.jpg");
    Put("altered.jpg", EncodeJpeg(AlteredAstronaut()));
    Put("couple.jpg", EncodeJpeg(Couple()));
    Put("wall.jpg", EncodeJpeg(cv::Mat::zeros(200, 200, CV_8UC3)));
  }
};

TEST_F(Commands, VerifyAnswersInItsStatusAndStatesItsRate) {
  const Json same = Do({"verify", "collins.png", "altered.jpg"});
  EXPECT_EQ(same["match"], true);
  EXPECT_GT(same["score"], same["threshold"]);
  EXPECT_EQ(same["false_accept_rate"], 0.001);

  const Ran different = Run({"verify", "collins.png", "hopper.jpg"});
  EXPECT_EQ(different.status, 1);
  EXPECT_THAT(different.out, AllOf(HasSubstr("No match"), HasSubstr("1 time in 1,000")));
  EXPECT_THAT(different.err, HasSubstr("likeness models get standard"));
  EXPECT_EQ(std::ranges::count(different.err, '\n'), 1);
  EXPECT_FALSE(fs::exists(Path("home")));

  const Json strict = Do({"verify", "collins.png", "altered.jpg", "--false-accept-rate", "1e-6"});
  EXPECT_GT(strict["threshold"], same["threshold"]);
  EXPECT_EQ(strict["extrapolated"], true);
}

TEST_F(Commands, MistakesEndWithStatus2AndACode) {
  EXPECT_EQ(Code({"verify", "collins.png", "wall.jpg"}), "no_face");
  EXPECT_EQ(Code({"verify", "collins.png", "absent.jpg"}), "unreadable_image");
  EXPECT_EQ(Code({"verify", "collins.png"}), "invalid_argument");
  EXPECT_EQ(Code({"verify", "collins.png", "couple.jpg"}), "ambiguous_face");
  EXPECT_EQ(Code({"detect", "collins.png", "--nonsense"}), "invalid_argument");
  EXPECT_EQ(Code({"detect", "collins.png", "--threads", "-1"}), "invalid_argument");
  EXPECT_EQ(Code({"detect", "collins.png", "--model", "standard"}), "model_not_found");
  for (const char* rate : {"0", "1", "-0.1", "nan", "1%"}) {
    EXPECT_EQ(Code({"verify", "collins.png", "hopper.jpg", "--false-accept-rate", rate}),
              "invalid_argument");
  }
  EXPECT_EQ(Code({"identify", "collins.png"}), "gallery_not_found");
  EXPECT_EQ(Code({"enroll", "Collins"}), "invalid_argument");
  EXPECT_EQ(Code({"enroll", " ", "collins.png"}), "invalid_name");
  EXPECT_EQ(Code({"enroll", "Collins", "wall.jpg"}), "no_face");
  EXPECT_EQ(Code({"enroll", "--from", "absent"}), "io_error");
}

TEST_F(Commands, APersonIsEnrolledNamedRenamedAndRemoved) {
  const Json enrolled = Do({"enroll", "Collins", "collins.png"});
  EXPECT_TRUE(fs::exists(Path("home/.local/share/likeness/gallery.db")));
  EXPECT_EQ(Do({"people", "list"}),
            Json({{"id", enrolled["id"]}, {"person", "Collins"}, {"samples", 1}}));
  EXPECT_EQ(Do({"verify", "--person", "Collins", "altered.jpg"})["match"], true);
  EXPECT_EQ(Run({"verify", "--person", "Collins", "hopper.jpg"}).status, 1);

  Do({"people", "rename", "Collins", "Eileen Collins"});
  const Json faces = Do({"identify", "couple.jpg"})["faces"];
  ASSERT_THAT(faces, SizeIs(2));
  for (const Json& face : faces) {
    EXPECT_EQ(face["person"], face["box"][0] < 256 ? Json("Eileen Collins") : Json());
    EXPECT_EQ(face["false_accept_rate"], 0.01);
  }
  const Json shown = Do({"people", "show", enrolled["id"], "--crops", "crops"});
  EXPECT_EQ(Do({"identify", shown["enrolments"][0]["crop"]})["faces"][0]["person"],
            "Eileen Collins");

  Do({"people", "remove", "Eileen Collins"});
  EXPECT_THAT(Run({"people", "list", "--json"}).out, IsEmpty());
  EXPECT_EQ(Do({"identify", "altered.jpg"})["faces"][0]["person"], Json());
}

TEST_F(Commands, FaceChoosesAmongSeveral) {
  const Json faces = Do({"detect", "couple.jpg"})["faces"];
  const std::string left = faces[0]["box"][0] < faces[1]["box"][0] ? "1" : "2";
  EXPECT_EQ(Do({"verify", "--face", left, "collins.png", "couple.jpg"})["match"], true);
  EXPECT_EQ(Run({"verify", "couple.jpg", "couple.jpg", "--face", "1,2"}).status, 1);
  EXPECT_EQ(Code({"verify", "couple.jpg", "couple.jpg", "--face", "1"}), "invalid_argument");
  Do({"enroll", "Collins", "couple.jpg", "--face", left});
  EXPECT_EQ(Do({"identify", "altered.jpg"})["faces"][0]["person"], "Collins");
  EXPECT_EQ(Do({"detect", "couple.jpg", "--main-face"})["faces"][0]["contested"], true);
}

TEST_F(Commands, ABatchKeepsItsOrderAndGoesOnPastABadFile) {
  Put("cut.jpg", Bytes(Hopper()).substr(0, 20'000));
  const Ran ran = Run({"embed", "hopper.jpg", "cut.jpg", "wall.jpg", "couple.jpg", "--json"});
  EXPECT_EQ(ran.status, 2);
  const std::vector<Json> lines = ran.Objects();
  ASSERT_THAT(lines, SizeIs(4));
  EXPECT_THAT(lines[0]["faces"][0]["embedding"], SizeIs(128));
  EXPECT_EQ(lines[1]["photo"], "cut.jpg");
  EXPECT_EQ(lines[1]["error"]["code"], "unreadable_image");
  EXPECT_EQ(lines[2], Json({{"photo", "wall.jpg"}, {"faces", Json::array()}}));
  EXPECT_THAT(lines[3]["faces"], SizeIs(2));
}

TEST_F(Commands, NamesAndPathsStayText) {
  for (const std::string name :
       {"<b>&amp;", "=1+1", "../../x", "O'Neil, \"J\"; --", "\u5f20 \u00c9", "{0}%s"}) {
    const fs::path photo = Copy(Path("altered.jpg"), fs::path("in/a/b") / (name + ".jpg"));
    Do({"enroll", name, "collins.png"});
    const Json found = Do({"identify", photo, "--annotate", "out"});
    EXPECT_EQ(found["photo"], photo.string());
    EXPECT_EQ(found["faces"][0]["person"], name);
    EXPECT_THAT(Run({"people", "list"}).out, HasSubstr(name));
    Do({"people", "remove", name});
  }
  EXPECT_THAT(ListPhotos(Path("out")), SizeIs(6));

  Copy(Hopper(), "odd/a\n\x1b[2J\xff.jpg");
  EXPECT_THAT(Run({"detect", "odd"}).out, HasSubstr("odd/a\\x0a\\x1b[2J\ufffd.jpg: face 1"));
  EXPECT_THAT(Do({"detect", "odd"})["faces"], SizeIs(1));
}

TEST_F(Commands, AnnotatedCopiesReplaceNoPhotoAndNoOtherCopy) {
  Do({"enroll", "Collins", "collins.png"});
  Copy(Path("couple.jpg"), "in/a.jpg");
  Copy(Hopper(), "in/sub/a.jpg");
  EXPECT_EQ(Run({"identify", "in", "--annotate", "in"}).status, 0);
  EXPECT_EQ(Bytes(Path("in/a.jpg")), Bytes(Path("couple.jpg")));
  EXPECT_GT(cv::norm(Pixels(Path("in/a.annotated.jpg")), Couple(), cv::NORM_INF), 150);
  EXPECT_EQ(Pixels(Path("in/a.annotated-2.jpg")).size(), Pixels(Hopper()).size());
}

TEST_F(Commands, AFolderEnrolsWhatItCanAndResumes) {
  Copy(Astronaut(), "staff/Collins/1.png");
  Put("staff/Collins/2.jpg", "broken");
  Put("staff/Collins/.DS_Store", "x");
  Copy(Astronaut(), "staff/Mixed/1.png");
  Copy(Hopper(), "staff/Mixed/2.jpg");
  const Ran first = Run({"enroll", "--from", "staff", "--json"});
  EXPECT_EQ(first.status, 2);
  Words outcomes;
  for (const Json& line : first.Objects())
    outcomes.push_back(line.value("/error/code"_json_pointer, "enrolled"));
  EXPECT_THAT(outcomes,
              ElementsAre("unreadable_image", "enrolled", "duplicate_person", "duplicate_person"));

  Copy(Path("altered.jpg"), "staff/Collins/2.jpg");
  fs::remove_all(Path("staff/Mixed"));
  Copy(Hopper(), "staff/Hopper.jpg");
  for (const int added : {1, 0}) {
    const Ran again = Run({"enroll", "--from", "staff", "--json"});
    EXPECT_EQ(again.status, 0);
    EXPECT_EQ(again.Objects().at(0)["samples"], 2);
    for (const Json& line : again.Objects()) EXPECT_EQ(line["added"], added);
  }
}

TEST_F(Commands, OnlyOneOfManyProcessesEnrolsOneFace) {
  std::vector<GSubprocess*> processes;
  for (const char* name : {"A", "B", "C", "D", "E", "F"})
    processes.push_back(Start({"enroll", name, "hopper.jpg", "--json"}));
  Words outcomes;
  for (GSubprocess* process : processes)
    outcomes.push_back(Finish(process).Object().value("/error/code"_json_pointer, "enrolled"));
  EXPECT_EQ(std::ranges::count(outcomes, "enrolled"), 1);
  EXPECT_EQ(std::ranges::count(outcomes, "duplicate_person"), 5);
  EXPECT_EQ(Do({"people", "list"})["samples"], 1);
}

TEST_F(Commands, EachCommonOptionHasAVariableWhichTheOptionOverrides) {
  environment.insert({{"LIKENESS_GALLERY", "site/g.db"},
                      {"LIKENESS_MODEL", "dlib"},
                      {"LIKENESS_THREADS", "1"},
                      {"LIKENESS_JSON", "1"},
                      {"LIKENESS_FALSE_ACCEPT_RATE", "1e-5"}});
  EXPECT_THAT(Run({"enroll", "Hopper", "hopper.jpg"}).err, IsEmpty());
  EXPECT_TRUE(fs::exists(Path("site/g.db")));
  EXPECT_EQ(Run({"identify", "hopper.jpg"}).Object()["faces"][0]["false_accept_rate"], 1e-5);
  EXPECT_EQ(Code({"identify", "hopper.jpg", "--gallery", "other.db"}), "gallery_not_found");
  environment["LIKENESS_FALSE_ACCEPT_RATE"] = "often";
  EXPECT_EQ(Code({"identify", "hopper.jpg"}), "invalid_argument");
}

TEST_F(Commands, ProgressIsDrawnOnATerminalOnly) {
  const Words batch = {"detect", "hopper.jpg", "couple.jpg", "wall.jpg", "--model", "dlib"};
  EXPECT_THAT(Run(batch).err, IsEmpty());
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  std::array<char, 4096> text{};
  ASSERT_EQ(grantpt(screen) + unlockpt(screen) + ptsname_r(screen, text.data(), text.size()), 0);
  EXPECT_THAT(Finish(Start(batch, open(text.data(), O_WRONLY | O_NOCTTY))).out,
              Not(HasSubstr("1/3")));
  EXPECT_GT(read(screen, text.data(), text.size() - 1), 0);
  EXPECT_THAT(text.data(), HasSubstr("1/3"));
  close(screen);
}

TEST_F(Commands, EachHasHelpWithExamples) {
  const std::string overview = Run({"--help"}).out;
  for (const std::string command :
       {"verify", "enroll", "identify", "detect", "embed", "people", "models", "evaluate",
        "calibrate", "gallery", "cache", "gate", "events", "train"}) {
    EXPECT_THAT(overview, HasSubstr(command));
    const Ran help = Run({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Examples:\n  likeness " + command));
  }
  EXPECT_EQ(Run({}).status, 2);
}

}  // namespace
}  // namespace likeness::test
