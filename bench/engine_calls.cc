// The C++ side of bench/python_calls.py. For each line of stdin, which names a call, it prints the
// seconds that the call took.

#include <chrono>
#include <iostream>
#include <map>

#include "image/codec.h"
#include "likeness/engine.h"
#include "tool.h"

namespace likeness {
namespace {

void Serve(const char* gallery, const char* file) {
  const Engine engine({.gallery = gallery, .threads = 1});
  const std::string bytes = *Photo(file).Read();
  const cv::Mat rgb = EncodedImage(file).Decode().pixels.clone();
  const auto embed = [&](const Photo& photo) {
    std::ignore = engine.Embed(photo, FaceScope::kMain);
  };
  const std::map<std::string, std::function<void()>> calls = {
      {"verify", [&] { std::ignore = engine.Verify(file, file); }},
      {"identify", [&] { std::ignore = engine.Identify(file); }},
      {"detect", [&] { std::ignore = engine.Detect(file, FaceScope::kMain); }},
      {"embed bytes", [&] { embed(Photo::FromBytes(bytes)); }},
      {"embed pixels",
       [&] { embed(Photo::FromPixels({rgb.ptr<char>(), rgb.total() * 3}, rgb.cols, rgb.rows)); }}};
  for (std::string name; std::getline(std::cin, name);) {
    const auto start = std::chrono::steady_clock::now();
    calls.at(name)();
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
              << '\n';
  }
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  return likeness::RunTool(argc, argv, "engine_calls GALLERY PHOTO", 2,
                           [](auto words) { likeness::Serve(words[0], words[1]); });
}
