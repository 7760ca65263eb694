#include "testing/fixtures.h"

#include <format>

#include "models/catalogue.h"

namespace likeness::test {

fs::path Shared(const fs::path& path) { return fs::path(LIKENESS_SHARED) / path; }

fs::path Lfw(const std::string& person, int number) {
  return Shared(std::format("data/lfw/images/{0}/{0}_{1:04}.jpg", person, number));
}

fs::path Source(const fs::path& path) { return fs::path(LIKENESS_SOURCE) / path; }

fs::path Astronaut() { return ProgramDataFolder() / "portraits/astronaut.png"; }
fs::path Hopper() { return ProgramDataFolder() / "portraits/grace_hopper.jpg"; }
fs::path BuiltModels() { return ProgramDataFolder() / "models"; }

std::string Bytes(const fs::path& file) { return ReadFile(file, ErrorCode::kIo); }

std::string Refusal(ErrorCode code, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(ToString(error.code()), ToString(code)) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "expected the error " << ToString(code);
  return {};
}

fs::path InFolder::Path(const fs::path& name) const {
  fs::path path = scratch_.path() / name;
  fs::create_directories(path.parent_path());
  return path;
}

fs::path InFolder::Put(const fs::path& name, std::string_view bytes) {
  WriteFile(Path(name), bytes);
  return Path(name);
}

fs::path InFolder::Copy(const fs::path& file, const fs::path& name) {
  return Put(name, Bytes(file));
}

void ForEachPack::SetUp() {
  if (GetParam() == "standard") {
    REQUIRE_SHARED();
  }
}

}  // namespace likeness::test
