// Staff lists, and people's rights.

#include <format>

#include "image/codec.h"
#include "testing/photos.h"
#include "testing/program.h"

namespace likeness::test {
namespace {

class Staff : public WithProgram {
 protected:
  Staff() {
    Copy(Astronaut(), "hr/photos/a.png");
    Copy(Hopper(), "hr/photos/b.jpg");
    Put("hr/photos/a2.jpg", EncodeJpeg(AlteredAstronaut()));
  }

  // "staff_id change", or the error's code in place of a refusal, for each line.
  Words Import(const std::string& list, Words options = {}) {
    options.insert(options.begin(), {"enroll", "--json", "--csv", Put("hr/staff.csv", list)});
    const Ran ran = Run(options);
    Words outcomes;
    for (const Json& line : ran.Objects()) {
      outcomes.push_back(line.value("staff_id", "") + " " +
                         line.value("/error/code"_json_pointer, line.value("change", "")));
    }
    EXPECT_EQ(ran.status, ran.out.contains("\"error\"") ? 2 : 0);
    return outcomes;
  }

  Json Show(const std::string& who) { return Do({"people", "show", who}); }

  const std::string header = "id,name,badge,photo\n";
  const std::string both = header + "1,Lee,11,photos/a.png\n2,Lee,22,photos/b.jpg\n";
};

TEST_F(Staff, MayShareANameAndCanBeImportedAgain) {
  EXPECT_THAT(Import(both), ElementsAre("1 added", "2 added"));
  const std::string before = Run({"people", "list"}).out;
  EXPECT_THAT(Import(both), ElementsAre("1 unchanged", "2 unchanged"));
  EXPECT_EQ(Run({"people", "list"}).out, before);

  EXPECT_EQ(Do({"identify", "hr/photos/b.jpg"})["faces"][0]["id"], Show("2")["id"]);
  EXPECT_EQ(Code({"people", "remove", "Lee"}), "ambiguous_person");
  EXPECT_EQ(Code({"enroll", "Lee", "hr/photos/a2.jpg"}), "ambiguous_person");
  EXPECT_EQ(Do({"enroll", Show("1")["id"], "hr/photos/a2.jpg"})["samples"], 2);

  EXPECT_THAT(Import(header + "1,Kim,22,\n2,Lee,11,photos/b.jpg\n"),
              ElementsAre("1 updated", "2 updated"));
  EXPECT_EQ(Show("Kim")["badge"], "22");
  EXPECT_EQ(Show("Kim")["samples"], 2);
  EXPECT_THAT(Import(header + "1,Kim,2.2E+01,\n"), ElementsAre("1 unchanged"));
}

TEST_F(Staff, ADryRunForeseesEveryRefusalAndWritesNothing) {
  const std::string list =
      both +
      "3,Copy,33,photos/a2.jpg\n4,Lost,44,photos/none.jpg\n5,Same,55,\n6,Same,55,\n7,Roe, "
      "J,77,photos/b.jpg\n8,Rounded,1.23E+11,\n,Nameless,99,\n";
  const Words foreseen = Import(list, {"--dry-run"});
  EXPECT_THAT(foreseen, ElementsAre("1 added", "2 added", "3 duplicate_person",
                                    "4 unreadable_image", "5 invalid_data", "6 invalid_data",
                                    " invalid_data", "8 invalid_data", " invalid_data"));
  EXPECT_FALSE(fs::exists(Path("home")));
  EXPECT_EQ(Import(list), foreseen);
  EXPECT_THAT(Run({"people", "list", "--json"}).Objects(), SizeIs(2));

  const fs::path gallery = Path("home/.local/share/likeness/gallery.db");
  const std::string before = Bytes(gallery);
  EXPECT_THAT(Import(header + "1,Kim,11,photos/a2.jpg\n", {"--dry-run", "--sync"}),
              ElementsAre("2 suspended", "1 updated"));
  EXPECT_EQ(Bytes(gallery), before);
}

TEST_F(Staff, SyncSuspendsLeaversAloneAndTakesThemBack) {
  Import(header + "1,A,11,\n2,B,22,\n3,C,33,\n4,D,44,\n");
  Do({"people", "add", "Visitor", "--badge", "99"});
  Do({"people", "set", "D", "--suspend"});
  EXPECT_THAT(Import(header + "1,A,11,\n3,C,not a badge,\n5,E,22,\n", {"--sync"}),
              ElementsAre("2 suspended", "1 unchanged", "3 invalid_data", "5 added"));
  EXPECT_EQ(Show("B")["suspended"], true);
  EXPECT_FALSE(Show("B").contains("badge"));
  EXPECT_FALSE(Show("C").contains("suspended") || Show("Visitor").contains("suspended"));

  EXPECT_THAT(Import(header + "2,B,23,\n4,D,44,\n6,F,99,\n"),
              ElementsAre("2 updated", "4 unchanged", "6 badge_taken"));
  EXPECT_FALSE(Show("B").contains("suspended"));
  EXPECT_EQ(Show("D")["suspended"], true);
}

TEST_F(Staff, AListThatWasCutShortSuspendsNobody) {
  std::string list = header;
  for (int id = 1; id <= 12; ++id) list += std::format("{0},P{0},,\n", id);
  Import(list);
  for (const std::string& cut : {header, header + "1,P1,,\n", header + "1,\"P1,,\n2,P2,,\n"}) {
    EXPECT_THAT(Import(cut, {"--sync"}), ElementsAre(" invalid_data"));
  }
  EXPECT_THAT(Run({"people", "list"}).out, Not(HasSubstr("suspended")));
  EXPECT_THAT(Import(header + "1,P1,,\n", {"--sync", "--max-suspended", "11"}), SizeIs(12));
}

TEST_F(Staff, AListIsReadAsSpreadsheetsSaveIt) {
  Import(header + "7,Zo\u00eb Lee,42,photos/a.png\n");
  for (const char* list :
       {"\xEF\xBB\xBFStaff report\r\n\r\nPhoto;Employee ID;Team;Full Name;Badge "
        "#\r\nphotos\\a.png;007;\"a;b\";Zoe\u0308 Lee;00042\r\n;;;;\r\n",
        "ID\tFirst name\tLast name\tCard\tPhoto\r7.0\tZo\u00eb \tLee\t=\"042\"\tN/A\r",
        "id,name\n7,Zo\u00eb Lee"}) {
    EXPECT_THAT(Import(list), ElementsAre("7 unchanged")) << list;
  }
  for (const char* list : {"id,name\n7,Zo\xEB\n", "7,Lee,42,a.png\n", "id,name,name\n7,A,B\n"}) {
    EXPECT_THAT(Import(list), ElementsAre(" invalid_data")) << list;
  }
}

TEST_F(Staff, SomeoneEnrolledByHandKeepsTheirId) {
  const Json lee = Do({"enroll", "Lee", "hr/photos/a.png"});
  EXPECT_THAT(Import(header + "1,Lee,11,photos/a2.jpg\n"), ElementsAre("1 updated"));
  EXPECT_EQ(Show("1")["id"], lee["id"]);
}

TEST_F(Staff, SetChangesAllOrNothing) {
  Import(both);
  const Json set = Do({"people", "set", "1", "--badge", "ab12", "--valid-until", "2030-01-31",
                       "--doors", "lobby,lab", "--mode", "badge+face"});
  EXPECT_EQ(set["badge"], "AB12");
  EXPECT_EQ(set["doors"], Json::array({"lobby", "lab"}));
  const Json before = Show("1");
  EXPECT_EQ(Code({"people", "set", "1", "--suspend", "--badge", "22"}), "badge_taken");
  EXPECT_EQ(Code({"people", "set", "1", "--suspend", "--valid-until", "01/02/2030"}),
            "invalid_argument");
  EXPECT_EQ(Code({"people", "set", "1", "--badge", "none", "--mode", "badge"}), "invalid_argument");
  EXPECT_EQ(Code({"people", "set", "1", "--doors", ""}), "invalid_argument");
  EXPECT_EQ(Show("1"), before);
  EXPECT_THAT(Do({"people", "set", "1", "--badge", "none", "--valid-until", "none", "--doors",
                  "all", "--mode", "face"}),
              SizeIs(4));
}

}  // namespace
}  // namespace likeness::test
