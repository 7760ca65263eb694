#pragma once

#include <opencv2/core/mat.hpp>

#include <chrono>
#include <memory>
#include <string>

namespace likeness {

// FFmpeg's libraries take longer to load than a verification takes to run, so they are linked into
// a module of their own, which is loaded at its first use.
class Ffmpeg {
 public:
  class Decoder {
   public:
    virtual ~Decoder() = default;
    // The next frame in RGB; empty at the end, or on a fault.
    [[nodiscard]] virtual cv::Mat Read() = 0;
    // These three are as the source states them, and 0 where it does not.
    [[nodiscard]] virtual double seconds() const = 0;
    [[nodiscard]] virtual double fps() const = 0;
    [[nodiscard]] virtual double frames() const = 0;
  };

  class Encoder {
   public:
    virtual ~Encoder() = default;
    virtual void Write(const cv::Mat& rgb) = 0;
  };

  // How long opening a stream, and reading a frame of it, may take.
  static constexpr std::chrono::milliseconds kOpenTimeout{8000};
  static constexpr std::chrono::milliseconds kReadTimeout{3000};

  // Throws kInternal.
  [[nodiscard]] static Ffmpeg& Load();

  virtual ~Ffmpeg() = default;

  // Each gives null on a fault.
  [[nodiscard]] virtual std::unique_ptr<Decoder> Open(const std::string& file_or_address) = 0;
  [[nodiscard]] virtual std::unique_ptr<Decoder> OpenDevice(int number) = 0;
  [[nodiscard]] virtual std::unique_ptr<Encoder> Create(const std::string& file, cv::Size size,
                                                        double fps) = 0;

  // The errors that FFmpeg logged on this thread since the last call. They may hold a password.
  [[nodiscard]] virtual std::string TakeComplaints() = 0;
};

}  // namespace likeness
