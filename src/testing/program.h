#pragma once

#include <gio/gio.h>
#include <nlohmann/json.hpp>

#include <map>
#include <string>
#include <vector>

#include "testing/fixtures.h"

namespace likeness::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

struct Ran {
  int status = 0;  // Negative where a signal ended it.
  std::string out;
  std::string err;

  // Each line of stdout.
  [[nodiscard]] std::vector<Json> Objects() const;
  // The only line.
  [[nodiscard]] Json Object() const;
};

// A program that runs beside the test, and is killed with it. Its output goes to files.
class Background {
 public:
  Background(const Words& command, const std::map<std::string, std::string>& environment,
             const fs::path& folder);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  void Type(const std::string& text);
  void Signal(int signal);
  // What it has printed so far, in whole lines.
  [[nodiscard]] Ran Output() const;
  // Waits until stdout and stderr hold `text` so many times. False after a minute.
  [[nodiscard]] bool Shows(const std::string& text, int times = 1) const;
  // Closes its stdin, and waits for it to end.
  Ran Finish();

 private:
  std::string log_;
  GSubprocess* process_;
};

// False after a minute.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition);

// On 127.0.0.1.
[[nodiscard]] int FreePort();
[[nodiscard]] bool Listens(int port);

[[nodiscard]] std::string Program();
// A program of the build's environment, such as "bin/ffmpeg".
[[nodiscard]] std::string Tool(const std::string& path);

// A test that runs the real program, in its own folder and with nothing of the user's environment.
class WithProgram : public InFolder {
 protected:
  // The caller owns the process. A `terminal` descriptor takes the place of its stderr.
  [[nodiscard]] GSubprocess* Start(const Words& arguments, int terminal = -1) const;
  static Ran Finish(GSubprocess* process);
  Ran Run(const Words& arguments) { return Finish(Start(arguments)); }
  // With --json; it must succeed and print one line.
  Json Do(Words arguments);

  [[nodiscard]] Background Launch(Words arguments) const;
  [[nodiscard]] Background Beside(const Words& command) const {
    return {command, environment, Path("")};
  }
  // The command must fail, and say so on both streams. Returns the error's code.
  std::string Code(Words arguments);

  // With only `dlib` installed.
  std::map<std::string, std::string> environment = {{"HOME", Path("home")},
                                                    {"LIKENESS_MODELS", Path("models")}};
};

}  // namespace likeness::test
