#include "likeness/evaluate.h"

#include "evaluate/folds.h"
#include "testing/fixtures.h"

namespace likeness::test {
namespace {

TEST(CrossValidate, TakesEachThresholdFromTheOtherFolds) {
  // Either fold alone could be split without error.
  const auto folds =
      CrossValidate({{0.1F, false, 0}, {0.3F, true, 0}, {0.5F, false, 1}, {0.9F, true, 1}});
  ASSERT_THAT(folds, SizeIs(2));
  EXPECT_FLOAT_EQ(folds[0].threshold, 0.7F);
  EXPECT_FLOAT_EQ(folds[1].threshold, 0.2F);
  EXPECT_EQ(folds[0].accuracy, 0.5);
  EXPECT_EQ(folds[1].accuracy, 0.5);
}

TEST(CrossValidate, CountsAMissedFaceAsWrongInBothKindsOfPair) {
  const auto folds = CrossValidate({{0.1F, false, 0},
                                    {0.9F, true, 0},
                                    {{}, false, 0},
                                    {{}, true, 0},
                                    {0.2F, false, 1},
                                    {0.8F, true, 1}});
  EXPECT_EQ(folds.at(0).accuracy, 0.5);
  EXPECT_EQ(folds.at(1).accuracy, 1);
}

class PairList : public InFolder {
 protected:
  std::vector<PhotoPair> Read(const std::string& text) {
    return ReadPairs(Put("pairs.txt", text), Path(""));
  }
  std::string WhyInvalid(const std::string& text) {
    return Refusal(ErrorCode::kInvalidData, [&] { Read(text); });
  }
};

TEST_F(PairList, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {"2\t1\nA\t1\t2\nA\t1\tB\t12\nB\t1\t2\nB\t3\tC\t4\n",
                           "\xEF\xBB\xBF"
                           "2 1\r\nA 1 2\r\n\r\nA  1 B 12 \r\nB 1 2\r\nB 3 C 4",
                           "2\t1\t\t\nA\t1\t2\t\nA \t1\tB\t12\nB\t1\t2\t\nB\t3\tC\t4\n\t\t\t\n"}) {
    const std::vector<PhotoPair> pairs = Read(text);
    ASSERT_THAT(pairs, SizeIs(4));
    EXPECT_EQ(pairs[1].b, Path("B/B_0012.jpg"));
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(pairs[i].same, i % 2 == 0);
      EXPECT_EQ(pairs[i].fold, i / 2);
    }
  }
}

TEST_F(PairList, NamesWhatIsWrong) {
  EXPECT_THAT(WhyInvalid("A 1 2\nA one 2\n"), HasSubstr("line 2"));
  EXPECT_THAT(WhyInvalid("10 300\nA 1 2\nA 1 B 2\n"), HasSubstr("promises 6000"));
  EXPECT_THAT(WhyInvalid(""), HasSubstr("fewer than two"));
  EXPECT_THAT(WhyInvalid({"A\0 \0", 4}), HasSubstr("UTF-8"));
}

}  // namespace
}  // namespace likeness::test
