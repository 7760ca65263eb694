#include <atomic>
#include <latch>
#include <numeric>
#include <thread>

#include "core/collect.h"
#include "core/digest.h"
#include "core/names.h"
#include "testing/fixtures.h"

namespace likeness::test {
namespace {

TEST(ParallelMap, DeliversInOrderAndHoldsFewResults) {
  std::atomic<std::size_t> started = 0;
  std::vector<std::size_t> seen;
  ParallelMap(
      5000, 4,
      [&](std::size_t i) {
        ++started;
        if (i % 1000 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
        return i;
      },
      [&](std::size_t i, std::size_t result) {
        EXPECT_LE(started - i, 64U);
        seen.push_back(result);
      });
  std::vector<std::size_t> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(seen, expected);
}

TEST(ParallelMap, UsesItsThreadsAndNestsOnOne) {
  std::latch all_running(3);
  const auto stayed = Collect(3, 3, [&](std::size_t) {
    all_running.arrive_and_wait();
    const auto inner = Collect(50, 3, [](std::size_t) { return std::this_thread::get_id(); });
    return std::ranges::count(inner, std::this_thread::get_id());
  });
  EXPECT_THAT(stayed, ElementsAre(50, 50, 50));
}

TEST(ParallelMap, StopsAtTheFirstFailureInOrder) {
  std::size_t delivered = 0;
  const auto work = [](std::size_t i) {
    if (i >= 7) throw Error(ErrorCode::kIo, std::to_string(i));
    return i;
  };
  const auto count = [&](std::size_t, std::size_t) { ++delivered; };
  EXPECT_EQ(Refusal(ErrorCode::kIo, [&] { ParallelMap(1000, 4, work, count); }), "7");
  EXPECT_EQ(delivered, 7U);
}

TEST(CanonicalName, ComposesAndTrimsAndKeepsTheRest) {
  EXPECT_EQ(CanonicalName("Zoe\u0308"), "Zo\u00eb");
  EXPECT_EQ(CanonicalName(" \u00a0Ada  L\t\r\n"), "Ada  L");
  for (const char* name : {"<b>", "=1+1", "../x", "O'Neil, \"J\"", "\u5f20\u4f1f"}) {
    EXPECT_EQ(CanonicalName(name), name);
  }
}

TEST(CanonicalName, RefusesWhatIsNoLineOfText) {
  for (const std::string& name : std::vector<std::string>{
           "", "  ", "\u200b", "a\nb", "a\x1b[2J", "\xff", {"a\0b", 3}, std::string(201, 'a')}) {
    Refusal(ErrorCode::kInvalidName, [&] { std::ignore = CanonicalName(name); });
  }
}

TEST(Digest, GivesTheStandardValues) {
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Fingerprint("abc"), "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
  EXPECT_THAT(RandomId(),
              ::testing::MatchesRegex(
                  "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"));
  EXPECT_NE(RandomId(), RandomId());
}

using Files = InFolder;

TEST_F(Files, AreReadUpToALimitEvenWithoutAnEnd) {
  const auto read = [](const fs::path& path) {
    return ReadFile(path, ErrorCode::kIo, 10, ErrorCode::kImageTooLarge);
  };
  EXPECT_EQ(read(Put("ten", "0123456789")), "0123456789");
  Refusal(ErrorCode::kImageTooLarge, [&] { read(Put("eleven", "0123456789a")); });
  Refusal(ErrorCode::kImageTooLarge, [&] { read("/dev/zero"); });
  EXPECT_THAT(Refusal(ErrorCode::kIo, [&] { read(Path("absent")); }), HasSubstr("No such file"));
  EXPECT_THAT(Refusal(ErrorCode::kIo, [&] { read(Path("")); }), HasSubstr("directory"));
}

}  // namespace
}  // namespace likeness::test
