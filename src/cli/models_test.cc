#include <httplib.h>

#include <thread>

#include "network/graph.h"
#include "testing/program.h"

namespace likeness::test {
namespace {

constexpr const char* kEmbedder = "human_face_feat_mbf_s8_v1.espdl";

class Models : public WithProgram {
 protected:
  // By name.
  Json Listed() {
    Json packs;
    for (const Json& pack : Run({"models", "list", "--json"}).Objects()) packs[pack["name"]] = pack;
    return packs;
  }

  // An embedder of 48 values: the mean of each channel in each of 16 squares.
  fs::path ToyEmbedder(std::int64_t side = 112) {
    Graph graph({1, 3, side, side}, {1, 48});
    const Shape window = {side / 4, side / 4};
    graph.AddNode("Flatten", {graph.AddNode("AveragePool", {Graph::kInput},
                                            {{"kernel_shape", window}, {"strides", window}})});
    return Put("toy.onnx", graph.ToOnnx());
  }

  Words AddToy(const std::string& name, const std::string& mean = "127.5") {
    return {"models", "add", name, ToyEmbedder(), "--mean", mean, "--std", "127.5"};
  }

  void ExpectFailure(const Words& arguments, const std::string& text) {
    const Ran ran = Run(arguments);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr(text));
  }
};

// Galleries record these, and would no longer open if they changed.
TEST_F(Models, PublishedDigestsStayTheSame) {
  const Json packs = Listed();
  EXPECT_EQ(packs["standard"]["digest"],
            "8dde74d090c3538d6e6d89f6b616269d3da266ca068c1673dc90cf550bd4c439");
  EXPECT_EQ(packs["dlib"]["digest"],
            "4534c8c0863e5de5eb0835ba1eec974da4ddefebd299d2a7d2be81c5e68e9781");
  EXPECT_EQ(packs["standard"]["installed"], false);
  EXPECT_EQ(packs["dlib"]["installed"], true);
}

TEST_F(Models, AnAddedPackEmbedsAtOnceAndDoesNotDecide) {
  EXPECT_EQ(Do(AddToy("toy"))["calibrated"], false);
  EXPECT_THAT(Do({"embed", Hopper(), "--model", "toy"})["faces"][0]["embedding"], SizeIs(48));
  ExpectFailure({"verify", Hopper(), Hopper(), "--model", "toy"}, "likeness calibrate");
  ExpectFailure({"enroll", "Hopper", Hopper(), "--model", "toy"}, "likeness calibrate");
  Copy(Hopper(), "staff/Hopper.jpg");
  ExpectFailure({"calibrate", "staff", "--model", "toy"}, "needs 30");
  EXPECT_NE(Do(AddToy("other", "120"))["digest"], Listed()["toy"]["digest"]);
  Do({"models", "remove", "toy"});
  EXPECT_FALSE(Listed().contains("toy"));
}

TEST_F(Models, AddRefusesWhatCouldNotWork) {
  ExpectFailure(AddToy("standard"), "already");
  ExpectFailure(AddToy("../up"), "not a pack's name");
  ExpectFailure(AddToy("toy", "1,2"), "--mean");
  ExpectFailure({"models", "add", "toy", ToyEmbedder(), "--mean", "0.5", "--std", "0.5"},
                "--scale 255");
  ExpectFailure({"models", "add", "toy", ToyEmbedder(160), "--mean", "0", "--std", "1"},
                "112 x 112");
  ExpectFailure({"models", "add", "toy", Hopper(), "--mean", "0", "--std", "1"},
                "grace_hopper.jpg");
  EXPECT_THAT(Listed(), SizeIs(2));
}

TEST_F(Models, OnlyPacksAreRemovedOrReplaced) {
  Put("models/letters/keep.txt", "x");
  ExpectFailure({"models", "remove", "letters"}, "no pack");
  ExpectFailure(AddToy("letters"), "not a model pack");
  ExpectFailure({"models", "remove", "dlib"}, "part of the program");
  EXPECT_TRUE(fs::exists(Path("models/letters/keep.txt")));
}

TEST_F(Models, APackThatWasChangedIsRefused) {
  Do(AddToy("toy"));
  Json manifest = Json::parse(Bytes(Path("models/toy/manifest.json")));
  Put("models/toy/embedder.onnx", Bytes(ToyEmbedder(160)));
  ExpectFailure({"embed", Hopper(), "--model", "toy"}, "embedder.onnx' is missing or was changed");
  manifest["embedder"]["preprocessing"]["bgr"] = true;
  Put("models/toy/manifest.json", manifest.dump());
  ExpectFailure({"embed", Hopper(), "--model", "toy"}, "preprocessing were changed");
  EXPECT_TRUE(Listed()["toy"].contains("problem"));
}

TEST_F(Models, MobileFaceNetDecidesOnceCalibrated) {
  REQUIRE_SHARED();
  const Words preprocessing = {"--scale",        "255",   "--mean",
                               ".485,.456,.406", "--std", ".229,.224,.225"};
  for (const std::string name : {"with-hog", "with-yunet"}) {
    Words add = {"models", "add", name, Shared("models/MobileFaceNet.onnx")};
    add.insert(add.end(), preprocessing.begin(), preprocessing.end());
    EXPECT_EQ(Do(add)["dimensions"], 128);
    EXPECT_EQ(Do({"calibrate", Shared("data/orl"), "--model", name})["people"], 40);
    EXPECT_EQ(Run({"verify", Lfw("Abel_Pacheco", 1), Lfw("Abel_Pacheco", 4), "--model", name,
                   "--false-accept-rate", "0.01"})
                  .status,
              0);
    EXPECT_EQ(Run({"verify", Hopper(), Astronaut(), "--model", name}).status, 1);
    Do({"enroll", "Hopper", Hopper(), "--model", name, "--gallery", name});
    EXPECT_EQ(Do({"identify", Hopper(), "--gallery", name})["faces"][0]["person"], "Hopper");
    Do({"models", "get", "standard", "--from", Shared("models")});
  }
}

// Serves the published files on loopback, spoiling the embedder under each path but /good.
class Downloads : public Models {
 protected:
  void SetUp() override {
    REQUIRE_SHARED();
    server_.Get("/:fault/:file", [](const httplib::Request& request, httplib::Response& response) {
      const std::string file = request.path_params.at("file");
      const std::string fault = file == kEmbedder ? request.path_params.at("fault") : "good";
      std::string bytes = Bytes(Shared("models") / file);
      if (fault == "corrupt") bytes[bytes.size() / 2] += 1;
      if (fault == "long") bytes += bytes;
      if (fault == "missing") {
        response.status = 404;
      } else if (fault == "moved") {
        response.set_redirect("/good/" + file);
      } else if (fault == "dropped") {
        response.set_content_provider(bytes.size(), "application/octet-stream",
                                      [bytes](std::size_t, std::size_t, httplib::DataSink& sink) {
                                        sink.write(bytes.data(), 100'000);
                                        return false;
                                      });
      } else {
        response.set_content(bytes, "application/octet-stream");
      }
    });
    port_ = server_.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
  }
  void TearDown() override { server_.stop(); }

  [[nodiscard]] Words Get(const std::string& fault) const {
    return {"models", "get", "standard", "--from",
            "http://127.0.0.1:" + std::to_string(port_) + "/" + fault};
  }

 private:
  httplib::Server server_;
  int port_ = 0;
  std::jthread thread_;
};

TEST_F(Downloads, InstallAPackThatBecomesTheDefault) {
  EXPECT_EQ(Do(Get("moved"))["installed"], true);
  const Ran ran = Run({"verify", Hopper(), Hopper(), "--json"});
  EXPECT_EQ(ran.Object()["model"], "standard");
  EXPECT_EQ(ran.Object()["false_accept_rate"], 0.0001);
  EXPECT_THAT(ran.err, IsEmpty());
}

TEST_F(Downloads, ThatFailNameTheFileAndChangeNothing) {
  for (const char* fault : {"corrupt", "long", "missing", "dropped"}) {
    ExpectFailure(Get(fault), kEmbedder);
    EXPECT_TRUE(fs::is_empty(Path("models"))) << fault;
  }
  Do(Get("good"));
  ExpectFailure(Get("corrupt"), "SHA-256");
  EXPECT_EQ(Do({"verify", Hopper(), Hopper()})["model"], "standard");
}

}  // namespace
}  // namespace likeness::test
