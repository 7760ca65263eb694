#include "likeness/dataset.h"

#include <algorithm>
#include <format>

#include "testing/fixtures.h"

namespace likeness::test {
namespace {

using namespace std::string_literals;

class Lists : public InFolder {
 protected:
  Dataset Read(const std::string& text, const char* name = "list.csv",
               const DatasetOptions& options = {}) {
    return ReadDataset(Put(name, text), options);
  }
  std::string WhyInvalid(const std::string& text, const char* name = "list.csv",
                         const DatasetOptions& options = {}) {
    return Refusal(ErrorCode::kInvalidData, [&] { Read(text, name, options); });
  }
  static std::vector<std::string> People(const Dataset& dataset) {
    std::vector<std::string> names(dataset.items.size());
    std::ranges::transform(dataset.items, names.begin(), &Dataset::Item::person);
    return names;
  }
};

// As numpy.save writes it.
template <class T>
std::string Npy(const char* type, const char* shape, const std::vector<T>& values,
                const char* by_column = "False") {
  std::string header =
      std::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type, by_column, shape);
  header.resize(117, ' ');
  return "\x93NUMPY\1\0v\0"s + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

TEST_F(Lists, LfwPairsReadTheSameHoweverTheyWereSaved) {
  for (const char* text : {"2\t1\nA\t1\t2\nA\t1\tB\t12\nB\t1\t2\nB\t3\tC\t4\n",
                           "\xEF\xBB\xBF"
                           "2 1\r\nA 1 2\r\n\r\nA  1 B 12 \rB 1 2\r\nB 3 C 4",
                           "2\t1\t\t\nA\t1\t2\t\nA \t1\tB\t12\nB\t1\t2\t\nB\t3\tC\t4\n\t\t\t\n"}) {
    const Dataset dataset = Read(text, "pairs.txt");
    ASSERT_THAT(dataset.pairs, SizeIs(4));
    EXPECT_THAT(dataset.items, SizeIs(7));
    EXPECT_EQ(dataset.items[dataset.pairs[1].b].photo, Path("B/B_0012.jpg"));
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(dataset.pairs[i].same, i % 2 == 0);
      EXPECT_EQ(dataset.pairs[i].fold, i / 2);
    }
  }
}

TEST_F(Lists, LfwPairsNameWhatIsWrong) {
  EXPECT_THAT(WhyInvalid("A 1 2\nA one 2\n", "pairs.txt"), HasSubstr("line 2"));
  EXPECT_THAT(WhyInvalid("10 300\nA 1 2\nA 1 B 2\n", "pairs.txt"), HasSubstr("promises 6000"));
  EXPECT_THAT(WhyInvalid("", "pairs.txt"), HasSubstr("fewer than two"));
  EXPECT_THAT(WhyInvalid({"A\0 \0", 4}, "pairs.txt"), HasSubstr("UTF-8"));
}

TEST_F(Lists, CsvPairsReadTheSameHoweverTheyWereSaved) {
  for (const char* text : {"a,b,same\nx/1.jpg,x/2.jpg,1\nx/1.jpg,y.jpg,0\n",
                           "x/1.jpg,x/2.jpg,true\nx/1.jpg,y.jpg,FALSE",
                           "Our "
                           "pairs\r\n\r\nDecision;file_x;file_y\r\nYes;x\\1.jpg;x\\2.jpg\r\n;;"
                           "\r\nNo;./x/1.jpg;y.jpg\r\n",
                           ",img1,img2,label\n0,x/1.jpg,\"x/2.jpg\",1.0\n1,x/1.jpg,y.jpg,0.0\n"}) {
    const Dataset dataset = Read(text);
    ASSERT_THAT(dataset.pairs, SizeIs(2)) << text;
    ASSERT_THAT(dataset.items, SizeIs(3)) << text;
    EXPECT_EQ(dataset.items[1].photo, Path("x/2.jpg"));
    EXPECT_TRUE(dataset.pairs[0].same);
    EXPECT_FALSE(dataset.pairs[1].same);
  }
  const Dataset dataset = Read("a,b,same,fold,group\np,q,1,x,night\np,r,0,y,day\nq,r,0,x,DAY\n");
  EXPECT_EQ(dataset.pairs[0].fold, dataset.pairs[2].fold);
  EXPECT_NE(dataset.pairs[0].fold, dataset.pairs[1].fold);
  EXPECT_EQ(dataset.pairs[2].group, "day");
}

TEST_F(Lists, EmbeddingsReadTheSameHoweverTheyWereSaved) {
  for (const char* text :
       {"person,x,y\n7,0.5,-1\n8,,\n7,2e-1,3\n", "7,0.5,-1\n8,nan,nan\n7,0.2,3\n",
        "id;label;v1;v2;note\n1;7;0,5;-1;a\n2;8;;;b\n3;7;0,2;3;c\n",
        ",0,1,label\n0,0.5,-1.0,7.0\n1,,,8.0\n2,0.2,3.0,7.0\n",
        "name,embedding\n7,\"[0.5, -1]\"\n8,[]\n7,[0.2 3.]\n"}) {
    const Dataset dataset = Read(text);
    EXPECT_THAT(People(dataset), ElementsAre("7", "8", "7")) << text;
    EXPECT_THAT(dataset.embeddings, ElementsAre(0.5F, -1, 0, 0, 0.2F, 3)) << text;
  }
}

TEST_F(Lists, NumPyFilesReadTheSameInEachType) {
  const std::vector<std::string> matrices = {
      Npy<float>("<f4", "(2, 3)", {1, 2, 3, 4, 5, 6}),
      Npy<double>("<f8", "(2, 3)", {1, 4, 2, 5, 3, 6}, "True"),
      Npy<std::int8_t>("|i1", "(2, 3)", {1, 2, 3, 4, 5, 6})};
  const std::vector<fs::path> labels = {
      Put("a.txt", "7\r\n12\r\n"), Put("b.csv", "row,person\n1,7\n2,12\n"),
      Put("c.npy", Npy<std::int64_t>("<i8", "(2,)", {7, 12})),
      Put("d.npy", Npy<char32_t>("<U2", "(2,)", {'7', 0, '1', '2'}))};
  for (const std::string& matrix : matrices) {
    for (const fs::path& file : labels) {
      const Dataset dataset = Read(matrix, "faces.npy", {.labels = file});
      EXPECT_THAT(dataset.embeddings, ElementsAre(1, 2, 3, 4, 5, 6));
      EXPECT_THAT(People(dataset), ElementsAre("7", "12")) << file;
    }
  }
  const std::string wide = Npy<float>("<f4", "(2, 100000)", std::vector<float>(200'000, 1));
  EXPECT_THAT(Read(wide, "faces.npy", {.labels = labels[0]}).embeddings, SizeIs(200'000));
  EXPECT_THAT(WhyInvalid(matrices[0].substr(0, 140), "faces.npy", {.labels = labels[0]}),
              HasSubstr("cut short"));
  EXPECT_THAT(WhyInvalid(matrices[0], "faces.npy", {.labels = Put("e.txt", "7")}),
              HasSubstr("2 rows"));
  EXPECT_THAT(WhyInvalid(Npy<char>("|O", "(1, 2)", {}), "faces.npy", {.labels = labels[0]}),
              HasSubstr("Python objects"));
}

TEST_F(Lists, GroupsGoByPerson) {
  const std::string photos = "photo,person,enrolled\na.jpg,Zo\u00eb,yes\nb.jpg,Al,no\n";
  const Dataset dataset =
      Read(photos, "list.csv", {.groups = Put("groups.csv", "Group;Name\nnight;Zoe\u0308\n")});
  EXPECT_EQ(dataset.items[0].group, "night");
  EXPECT_EQ(dataset.items[1].group, "");
  EXPECT_EQ(dataset.items[1].enrolled, false);
  EXPECT_THAT(
      WhyInvalid(photos, "list.csv", {.groups = Put("groups.csv", "person,group\nBo,day\n")}),
      HasSubstr("none of the people"));
  EXPECT_THAT(WhyInvalid(photos, "list.csv",
                         {.groups = Put("groups.csv", "person,group\nAl,day\nAl,night\n")}),
              HasSubstr("line 3"));
}

TEST_F(Lists, TablesNameWhatIsWrong) {
  EXPECT_THAT(WhyInvalid("a,b,same\np,q,1\np,r,maybe\n"),
              AllOf(HasSubstr("line 3"), HasSubstr("maybe")));
  EXPECT_THAT(WhyInvalid("a,b\np,q\n"), HasSubstr("no column 'same'"));
  EXPECT_THAT(WhyInvalid("person,v1,v2\nA,1,2\nB,1,\n"), HasSubstr("line 3: value 2"));
  EXPECT_THAT(WhyInvalid("person,v1,v2\nA,1,2\nB,inf,1\n"), HasSubstr("line 3: value 1"));
  EXPECT_THAT(WhyInvalid("person,v1,v2\nA,1,2\nB,1,2,3\n"), HasSubstr("line 3"));
  EXPECT_THAT(WhyInvalid("person,v1,v2\nAl,1,2\nAL.,1,2\n"), HasSubstr("may be one person"));
  EXPECT_THAT(WhyInvalid("person,v1,v2\nAl,1,2\nTotal,1,2\n"), HasSubstr("no person"));
  EXPECT_THAT(WhyInvalid("person,v1,v2\nAl,1,2\n```\n"), HasSubstr("line 3"));
  EXPECT_THAT(WhyInvalid("photo,person\na.jpg,A\n./a.jpg,A\n"), HasSubstr("twice"));
  EXPECT_THAT(WhyInvalid("some,thing\nelse,again\n"), HasSubstr("no line names the columns"));
}

}  // namespace
}  // namespace likeness::test
