#include <atomic>
#include <latch>
#include <numeric>
#include <thread>

#include "core/calendar.h"
#include "core/collect.h"
#include "core/csv.h"
#include "core/digest.h"
#include "core/names.h"
#include "core/pattern.h"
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
  std::ranges::iota(expected, 0);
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

TEST(Csv, ReadsQuotesAndEveryLineEnding) {
  const std::vector<CsvRow> rows =
      ParseCsv("a, \"b,\"\"c\"\"\nd\" ,\r\n\r\n,,\re\u00a0,\"open", ',');
  ASSERT_THAT(rows, SizeIs(2));
  EXPECT_THAT(rows[0].cells, ElementsAre("a", "b,\"c\"\nd", ""));
  EXPECT_FALSE(rows[0].unclosed);
  EXPECT_EQ(rows[1].line, 5);
  EXPECT_EQ(rows[1].cells[0], "e");
  EXPECT_TRUE(rows[1].unclosed);
}

TEST(Csv, WritesNoFormula) {
  EXPECT_EQ(CsvText("=1+1"), R"("'=1+1")");
  EXPECT_EQ(CsvText(R"(a; @b "c" -d)"), R"("a; '@b ""c"" -d")");
}

TEST(Addresses, LoseEveryPlaceThatAPasswordMayBe) {
  EXPECT_EQ(PublicAddress("rtsp://admin:s3@cret@cam.local:554/live"), "rtsp://cam.local:554");
  EXPECT_EQ(PublicAddress("http://[::1]/video?user=a&pwd=s3cret"), "http://[::1]");
  for (const char* address :
       {"rtsp://admin:12/s3cret@cam/live", "http://cam/v?pwd=a@s3cret", "rtsp://admin:s3cret"}) {
    EXPECT_EQ(PublicAddress(address), "(address hidden)");
  }
  EXPECT_EQ(WithoutPasswords("not expected: admin:s3cret@cam/x and rtsp:/a"),
            "not expected: (address hidden) and (address hidden)");
}

TEST(Badges, HaveOneSpelling) {
  EXPECT_EQ(CanonicalBadge(" 0001042\r"), "1042");
  EXPECT_EQ(CanonicalBadge("04a2:ff"), "04A2:FF");
  Refusal(ErrorCode::kInvalidArgument, [] { std::ignore = CanonicalBadge({"10\0x", 4}); });
}

TEST(Calendar, ReadsTimesAndRefusesDaysThatAreUnclear) {
  EXPECT_EQ(ParseTime("2030-01-31T08:15+02:00", false), "2030-01-31T06:15:00.000Z");
  EXPECT_LT(ParseTime("1d", false), ParseTime("23h", false));
  EXPECT_LT(ParseTime("1h", false), ParseTime("59m", false));
  for (const char* day : {"01/02/2030", "2030-02-30", "2030-1-2"}) {
    Refusal(ErrorCode::kInvalidArgument, [&] { CheckDay(day); });
  }
}

}  // namespace
}  // namespace likeness::test
