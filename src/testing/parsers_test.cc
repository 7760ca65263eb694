#include "testing/parsers.h"

#include <array>
#include <random>

#include "testing/fixtures.h"

namespace likeness::test {
namespace {

// Cuts, repeats or replaces a stretch.
std::string Mutated(std::string text, std::mt19937& random) {
  constexpr auto kTokens = std::to_array<std::string_view>({"",
                                                            "-1",
                                                            "0",
                                                            "1e999",
                                                            "99999999999999999999",
                                                            "nan",
                                                            "null",
                                                            "[]",
                                                            "{}",
                                                            "\"",
                                                            ",",
                                                            "\n",
                                                            "\xFF",
                                                            {"\0", 1},
                                                            "\\u0000",
                                                            "\a",
                                                            "\u00d3"});
  const std::size_t at = random() % (text.size() + 1);
  const std::string stretch = text.substr(at, random() % 12);
  if (random() % 20 == 0) return text.substr(0, at);
  if (random() % 4 == 0) return text.insert(at, stretch);
  return text.replace(at, stretch.size() % 4, kTokens.at(random() % kTokens.size()));
}

class AnyParser : public InFolder, public ::testing::WithParamInterface<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Property, AnyParser, ::testing::Range<std::size_t>(0, AllParsers().size()),
                         [](const auto& index) { return AllParsers().at(index.param).name; });

TEST_P(AnyParser, GivesASoundResultOrAClearError) {
  const Parser& parser = AllParsers().at(GetParam());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::array<int, 2> outcomes = {};
  for (const std::string& seed : parser.seeds) {
    EXPECT_NO_THROW(parser.parse(seed, Path(""))) << seed;
    for (int round = 0; round < 400; ++round) {
      std::string input = Mutated(seed, random);
      if (round % 2 == 0) input = Mutated(input, random);
      ASSERT_NO_THROW(++outcomes.at(parser.Takes(input, Path("")) ? 1 : 0))
          << ::testing::PrintToString(input);
    }
  }
  EXPECT_THAT(outcomes, ::testing::Each(::testing::Gt(0)));
}

}  // namespace
}  // namespace likeness::test
