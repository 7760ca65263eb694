#pragma once

#include <optional>

#include "likeness/gallery.h"
#include "testing/program.h"

namespace likeness::test {

// A real PostgreSQL server on 127.0.0.1, with a password, which goes with the test.
class PostgresServer {
 public:
  static constexpr const char* kPassword = "open-sesame";

  PostgresServer();
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer();

  [[nodiscard]] std::string Address(const std::string& password = kPassword) const;

  void Start();
  // As a crash does: it closes nothing, and recovers at its next start.
  void Crash();
  // To the server and all its processes.
  void Signal(int signal) const;

 private:
  ScratchFolder folder_{fs::temp_directory_path()};
  int port_ = FreePort();
  Words as_user_;
  std::optional<Background> process_;
};

// Runs once for each kind of gallery: "file" or "postgres", each also with "_encrypted". The
// program and `place` both name it. Instantiate it with LIKENESS_FOR_EACH_STORE.
class ForEachStore : public WithProgram, public ::testing::WithParamInterface<std::string> {
 protected:
  ForEachStore();

  std::optional<PostgresServer> server;
  GalleryPlace place{Path("data/gallery.db")};
};

#define LIKENESS_FOR_STORES(suite, ...)                                  \
  INSTANTIATE_TEST_SUITE_P(Store, suite, ::testing::Values(__VA_ARGS__), \
                           [](const auto& kind) { return kind.param; })
#define LIKENESS_FOR_EACH_STORE(suite) \
  LIKENESS_FOR_STORES(suite, "file", "file_encrypted", "postgres", "postgres_encrypted")

// The files in and below `folder` that hold `bytes`.
[[nodiscard]] std::vector<fs::path> FilesHolding(const fs::path& folder, std::string_view bytes);

}  // namespace likeness::test
