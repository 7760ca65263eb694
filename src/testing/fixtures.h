#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include "core/files.h"
#include "likeness/error.h"

// For a test that needs the published weights or the test photos.
#define REQUIRE_SHARED()                                                             \
  if (!std::filesystem::exists(::likeness::test::Shared("data")))                    \
  GTEST_SKIP() << "needs the weights and photos in " << ::likeness::test::Shared("") \
               << ", which is absent"

namespace likeness::test {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

[[nodiscard]] fs::path Shared(const fs::path& path);
[[nodiscard]] fs::path Lfw(const std::string& person, int number);
[[nodiscard]] fs::path Source(const fs::path& path);

// Two public-domain portraits, which are always there.
[[nodiscard]] fs::path Astronaut();
[[nodiscard]] fs::path Hopper();

// Holds `standard`, if the build had its weights, and nothing of the user's.
[[nodiscard]] fs::path BuiltModels();

[[nodiscard]] std::string Bytes(const fs::path& file);

// The message of the Error that `work` throws. The test fails unless it throws one with `code`.
std::string Refusal(ErrorCode code, const std::function<void()>& work);

// A test with a folder of its own.
class InFolder : public ::testing::Test {
 protected:
  // Makes the folders that lead to it.
  [[nodiscard]] fs::path Path(const fs::path& name) const;
  fs::path Put(const fs::path& name, std::string_view bytes);
  fs::path Copy(const fs::path& file, const fs::path& name);

 private:
  ScratchFolder scratch_{fs::temp_directory_path()};
};

// Runs once for each pack; instantiate it with LIKENESS_FOR_EACH_PACK.
class ForEachPack : public InFolder, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
};

#define LIKENESS_FOR_EACH_PACK(suite)                                          \
  INSTANTIATE_TEST_SUITE_P(Pack, suite, ::testing::Values("standard", "dlib"), \
                           [](const auto& pack) { return pack.param; })

}  // namespace likeness::test
