#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace likeness::test {

// One of the project's own parsers, for the fuzzer and for the property tests.
struct Parser {
  // Whether it took the input. It throws if it did anything but refuse it with an Error or give a
  // result that holds together. `folder` is for its files.
  [[nodiscard]] bool Takes(const std::string& input, const std::filesystem::path& folder) const;

  std::string name;
  void (*parse)(const std::string& input, const std::filesystem::path& folder);
  // Inputs that it takes.
  std::vector<std::string> seeds;
};

[[nodiscard]] const std::vector<Parser>& AllParsers();

}  // namespace likeness::test
