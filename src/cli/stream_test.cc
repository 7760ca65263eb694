// The gate on live cameras: a real RTSP server, and a stream of JPEGs over HTTP.

#include <httplib.h>

#include <csignal>
#include <format>
#include <mutex>
#include <thread>

#include "image/codec.h"
#include "testing/scenes.h"

namespace likeness::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* kServer = R"(
rtspAddress: 127.0.0.1:{}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
paths: {{camera: {{}}}}
authInternalUsers: [{{user: admin, pass: s3cret, permissions: [{{action: publish}}, {{action: read}}]}}]
)";

// A camera that shows the video over and over.
class RtspCamera {
 public:
  RtspCamera(int port, const fs::path& video)
      : server_({Tool("bin/mediamtx"), Configure(port, video.parent_path())}, {},
                video.parent_path()),
        started_(server_.Shows("listener opened")),
        feed_({Tool("bin/ffmpeg"), "-re", "-stream_loop", "-1", "-i", video, "-preset", "ultrafast",
               "-g", "5", "-rtsp_transport", "tcp", "-f", "rtsp", Address(port, "s3cret")},
              {}, video.parent_path()) {
    EXPECT_TRUE(started_ && server_.Shows("publishing"));
  }

  static std::string Address(int port, const std::string& password) {
    return std::format("rtsp://admin:{}@127.0.0.1:{}/camera", password, port);
  }

  Background& server() { return server_; }

 private:
  static fs::path Configure(int port, const fs::path& folder) {
    WriteFile(folder / "server.yml", std::format(kServer, port));
    return folder / "server.yml";
  }

  Background server_;
  bool started_;
  Background feed_;
};

// A camera that shows whatever it is given, ten times a second.
class HttpCamera {
 public:
  explicit HttpCamera(const cv::Mat& still) {
    Show(still);
    server_.Get("/video", [this](const httplib::Request& request, httplib::Response& response) {
      const_cast<httplib::Request&>(request).ranges.clear();  // A camera ignores them.
      response.set_content_provider("multipart/x-mixed-replace;boundary=frame",
                                    [this](std::size_t, httplib::DataSink& sink) {
                                      std::this_thread::sleep_for(100ms);
                                      const std::scoped_lock lock(mutex_);
                                      return sink.write(part_.data(), part_.size());
                                    });
    });
    port_ = server_.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
  }
  HttpCamera(const HttpCamera&) = delete;
  HttpCamera& operator=(const HttpCamera&) = delete;
  ~HttpCamera() { server_.stop(); }

  [[nodiscard]] std::string address() const {
    return std::format("http://127.0.0.1:{}/video?pwd=s3cret", port_);
  }

  void Show(const cv::Mat& still) {
    const std::string jpeg = EncodeJpeg(still);
    const std::scoped_lock lock(mutex_);
    part_ = std::format("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                        jpeg.size(), jpeg);
  }

 private:
  std::mutex mutex_;
  std::string part_;
  httplib::Server server_;
  int port_ = 0;
  std::jthread thread_;
};

TEST_F(AtTheDoor, AnRtspCameraIsFollowedThroughAFreezeAndARestart) {
  const int port = FreePort();
  const fs::path video = RecordVideo(Frames("yes") + Nobody(15));
  Background gate = Launch({"gate", "--camera", RtspCamera::Address(port, "s3cret")});
  const auto grants = [&] {
    return static_cast<int>(std::ranges::count(Decisions(gate.Output()), "match Ann"));
  };
  const auto grants_again = [&] {
    return Eventually([&, before = grants()] { return grants() > before; });
  };
  ASSERT_TRUE(gate.Shows("nothing listens there"));
  {
    RtspCamera camera(port, video);
    ASSERT_TRUE(grants_again());
    camera.server().Signal(SIGSTOP);
    const int before = grants();
    ASSERT_TRUE(gate.Shows("has stalled"));
    EXPECT_EQ(grants(), before);
    camera.server().Signal(SIGCONT);
    ASSERT_TRUE(grants_again());

    const Ran refused = Run({"enroll", "Ann", "--camera", RtspCamera::Address(port, "s3cret2")});
    EXPECT_THAT(refused.err,
                AllOf(HasSubstr("refused the name or password"), Not(HasSubstr("s3cret"))));
  }
  ASSERT_TRUE(gate.Shows("nothing listens there", 2));
  const RtspCamera camera(port, video);
  ASSERT_TRUE(grants_again());

  gate.Signal(SIGTERM);
  const Ran ran = gate.Finish();
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("is up, at 640 x 480"));
  EXPECT_THAT(ran.out + ran.err + Bytes(Path("gallery.db")), Not(HasSubstr("s3cret")));
}

TEST_F(AtTheDoor, ARunningGateSeesEnrolmentsAndRemovals) {
  HttpCamera camera(Frames("walk")[0]);
  Background gate = Launch({"gate", "--camera", camera.address()});
  const auto returns = [&](int decisions) {
    camera.Show(Nobody(1)[0]);
    std::this_thread::sleep_for(2s);
    camera.Show(Frames("walk")[0]);
    return gate.Shows("\"decision\"", decisions);
  };
  ASSERT_TRUE(gate.Shows("\"decision\""));
  Do({"enroll", "Bea", "--camera", camera.address()});
  ASSERT_TRUE(returns(2));
  Do({"people", "remove", "Bea"});
  ASSERT_TRUE(returns(3));
  EXPECT_THAT(Decisions(gate.Output()), ElementsAre("unknown", "match Bea", "unknown"));
  EXPECT_THAT(gate.Output().err, Not(HasSubstr("s3cret")));
}

TEST_F(AtTheDoor, ABadgeThatKeepsFailingIsSlowed) {
  Do({"people", "set", "Ann", "--badge", "1"});
  Do({"people", "add", "Guest", "--badge", "2"});
  const HttpCamera camera(Frames("walk")[0]);
  Background gate = Launch({"gate", "--camera", camera.address(), "--mode", "badge+face"});
  ASSERT_TRUE(gate.Shows("badge_needed"));
  for (int tries = 1; tries <= 3; ++tries) {
    gate.Type("1\n");
    ASSERT_TRUE(gate.Shows("\"unknown\"", tries));
  }
  std::this_thread::sleep_for(2200ms);  // The door's own wait is over, and the badge's is not.
  gate.Type("1\n2\n");
  ASSERT_TRUE(gate.Shows("Guest"));
  EXPECT_THAT(Decisions(gate.Output()),
              ElementsAre("not_allowed badge_needed", "unknown", "unknown", "unknown",
                          "not_allowed slowed", "match Guest"));
}

TEST_F(AtTheDoor, BadgesWorkWhileTheCameraIsAway) {
  Do({"people", "add", "Guest", "--badge", "2"});
  Background gate = Launch({"gate", "--camera", "250"});
  ASSERT_TRUE(gate.Shows("device 250 is down"));
  gate.Type("2\n");
  EXPECT_TRUE(gate.Shows("granted"));
}

TEST_F(AtTheDoor, AMistypedAddressShowsNoPassword) {
  for (const Words& words : {Words{"gate", "--camera", "admin:s3cret@127.0.0.1/live"},
                             {"gate", "rtsp://admin:s3cret@127.0.0.1/live"},
                             {"gate", "--camera", "rtps://admin:s3cret@127.0.0.1/live"}}) {
    const Ran ran = Run(words);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.out + ran.err, Not(HasSubstr("s3cret")));
  }
}

}  // namespace
}  // namespace likeness::test
