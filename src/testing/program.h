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

// A test that runs the real program, in its own folder and with nothing of the user's environment.
class WithProgram : public InFolder {
 protected:
  // The caller owns the process. A `terminal` descriptor takes the place of its stderr.
  [[nodiscard]] GSubprocess* Start(const Words& arguments, int terminal = -1) const;
  static Ran Finish(GSubprocess* process);
  Ran Run(const Words& arguments) { return Finish(Start(arguments)); }
  // With --json; it must succeed and print one line.
  Json Do(Words arguments);

  // With only `dlib` installed.
  std::map<std::string, std::string> environment = {{"HOME", Path("home")},
                                                    {"LIKENESS_MODELS", Path("models")}};
};

}  // namespace likeness::test
