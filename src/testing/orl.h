#pragma once

#include <format>
#include <string>

#include "testing/program.h"

namespace likeness::test {

[[nodiscard]] inline fs::path Orl(int person) {
  return Shared(std::format("data/orl/s{}", person));
}

// A test of the program that has `standard`, and trains on ORL's people.
class WithOrl : public WithProgram {
 protected:
  void SetUp() override {
    REQUIRE_SHARED();
    fs::create_directory_symlink(BuiltModels() / "standard", Path("models/standard"));
    // Other tests run beside these, and OpenMP's threads would wait for each other.
    environment["LIKENESS_THREADS"] = "1";
  }

  void People(const std::string& folder, int first, int last, int photos = 10) {
    for (int person = first; person <= last; ++person) {
      for (int i = 1; i <= photos; ++i)
        Copy(Orl(person) / std::format("{}.pgm", i),
             std::format("{}/s{}/{}.pgm", folder, person, i));
    }
  }
};

}  // namespace likeness::test
