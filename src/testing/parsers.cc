#include "testing/parsers.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <sstream>

#include "core/files.h"
#include "core/names.h"
#include "dataset/readers.h"
#include "likeness/gate.h"
#include "likeness/upkeep.h"
#include "models/manifest.h"
#include "server/fields.h"
#include "staff/staff_list.h"

namespace likeness::test {
namespace {

namespace fs = std::filesystem;

void Require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

fs::path Saved(const std::string& input, const fs::path& file) {
  std::ofstream(file, std::ios::binary) << input;
  return file;
}

void ParseManifest(const std::string& input, const fs::path& /*folder*/) {
  const Manifest manifest = Manifest::Parse(input, "input");
  const auto again = Attempt([&] { return Manifest::Parse(manifest.ToText(), "output").Digest(); });
  Require(again == manifest.Digest(), "a manifest reads back as it was written");
}

void ParseList(const std::string& input, const fs::path& folder) {
  const Dataset dataset = ReadDataset(Saved(input, folder / "list.txt"));
  const std::size_t items = dataset.items.size();
  Require(std::ranges::all_of(
              dataset.pairs,
              [&](const auto& pair) { return std::max(pair.a, pair.b) < items && pair.fold >= 0; }),
          "each pair is of two items");
  Require(dataset.embeddings.size() % std::max<std::size_t>(items, 1) == 0,
          "each item has as many values");
}

void ParseNpy(const std::string& input, const fs::path& /*folder*/) {
  if (Attempt([&] { return dataset::ReadNpyLabels(input); })) return;
  const dataset::Matrix matrix = dataset::ReadNpyMatrix(input);
  Require(matrix.rows > 0 && matrix.values.size() % matrix.rows == 0, "a matrix has whole rows");
  Require(std::ranges::all_of(matrix.values, [](float value) { return std::isfinite(value); }),
          "its values are finite");
}

void ParseImport(const std::string& input, const fs::path& folder) {
  const fs::path gallery = folder / "gallery.db";
  RemoveDatabase(gallery);
  const Outcome<Transfer> done =
      Attempt([&] { return ImportGallery(Saved(input, folder / "input.jsonl"), gallery); });
  const GalleryFacts facts =
      Attempt([&] { return DescribeGallery(gallery); }).value_or(GalleryFacts());
  const Transfer told = done.value_or(Transfer());
  Require(
      facts.people == told.people && facts.samples == told.samples && facts.events == told.events,
      "an import adds all or nothing");
  Require(done || done.error().code() == ErrorCode::kInvalidData, "a refusal blames the file");
  if (!done) throw done.error();
  std::ostringstream exported;
  Require(Attempt([&] {
            ExportGallery(gallery, exported);
            return ImportGallery(Saved(exported.str(), folder / "input.jsonl"), gallery).known;
          }) == facts.people,
          "what was imported can be exported, and read again");
}

// A query, a line feed, and a body.
void ParseFields(const std::string& input, const fs::path& /*folder*/) {
  const std::size_t end = std::min(input.find('\n'), input.size());
  const server::Fields fields(input.substr(0, end), {input.substr(std::min(end + 1, input.size()))},
                              "photo", 64);
  const auto reads = [](const auto& read) {
    const auto outcome = Attempt(read);
    Require(outcome || outcome.error().code() == ErrorCode::kInvalidArgument,
            "a refusal blames the field");
    return outcome;
  };
  for (const std::string& name : fields.Names()) {
    std::ignore = reads([&] { return fields.Flag(name); });
    std::ignore = reads([&] { return fields.List(name); });
    std::ignore = reads([&] { return fields.Photos(name, "face"); });
    const double number = reads([&] { return fields.Number(name, 0, 1).value_or(0); }).value_or(0);
    const auto whole = reads([&] { return fields.Whole(name, 1, 9).value_or(1); }).value_or(1);
    Require(number >= 0 && number <= 1 && whole >= 1 && whole <= 9,
            "a number is within its limits");
  }
}

void ParseStaff(const std::string& input, const fs::path& folder) {
  for (const StaffRow& row : ReadStaffList(Saved(input, folder / "staff.csv")).rows)
    Require(row.error || Attempt([&] { return CanonicalName(row.name); }) == row.name,
            "a row has a fit name, or an error");
}

void ParseConfig(const std::string& input, const fs::path& folder) {
  for (const DoorSettings& door : ReadGateConfig(Saved(input, folder / "gate.toml")).doors)
    door.Check();
}

std::string Npy(const char* type, const char* shape, const std::string& data) {
  const std::string header =
      std::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}\n", type, shape);
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header +
         data;
}

constexpr const char* kExport =
    R"({"type":"likeness-gallery","version":1,"model":{"name":"toy","digest":"d","dimensions":2},"calibration":"c","keeps_crops":true}
{"type":"person","id":"11111111-1111-4111-8111-111111111111","name":"A","staff_id":"7","badge":"1","suspended_by":"operator","valid_until":"2030-01-31","doors":["lab"],"mode":"badge"}
{"type":"sample","id":"22222222-2222-4222-8222-222222222222","person":"11111111-1111-4111-8111-111111111111","enrolled_at":"2030-01-31T08:15:00Z","forced":true,"flaw":"blurred","source":"s","embedding":[0.5,-1],"crop":"Y3JvcA==","crop_landmarks":[0,1,2,3,4,5,6,7,8,9]}
{"type":"event","id":"33333333-3333-4333-8333-333333333333","time":"2030-01-31T08:15:00.250Z","expires":"2099-01-31T08:15:00.250Z","door":"lab","mode":"face","reason":"spoof","candidate":"11111111-1111-4111-8111-111111111111","frame":3,"score":0.5,"crop":"Y3JvcA=="}
{"type":"audit","time":"2030-01-31T08:15:00.250Z","author":"user a","action":"add_person","person":"11111111-1111-4111-8111-111111111111"}
{"type":"end","lines":6}
)";

}  // namespace

bool Parser::Takes(const std::string& input, const fs::path& folder) const {
  try {
    parse(input, folder);
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kInternal) throw;
    return false;
  }
}

const std::vector<Parser>& AllParsers() {
  const auto manifest = [](const char* pack) {
    return ReadFile(ProgramDataFolder() / "catalogue" / pack / "manifest.json", ErrorCode::kIo);
  };
  static const std::vector<Parser> kParsers = {
      {"manifest", ParseManifest, {manifest("standard"), manifest("dlib")}},
      {"list",
       ParseList,
       {"2\t1\nA\t1\t2\nA\t1\tB\t1\nC\t1\t2\nC\t1\tB\t2\n",
        "a,b,same,fold,group\nx.jpg,y.jpg,1,0,g\n\"x, z.jpg\",w.jpg,no,1,h\n",
        "photo;person;group\nx.jpg;A;g\ny.jpg;B;g\n", "person,v1,v2\nA,0.5,1e-3\nB,-1,2\n"}},
      {"npy",
       ParseNpy,
       {Npy("<f4", "(2, 2)", std::string(16, '?')), Npy("|u1", "(1, 3)", "abc"),
        Npy("|S2", "(2,)", "abcd")}},
      {"import", ParseImport, {kExport}},
      {"fields",
       ParseFields,
       {"force=true&doors=a%2Cb&face=1\nphoto",
        "limit=5\n{\"photo\":[\"data:image/"
        "png;base64,Y3JvcA==\"],\"face\":[1],\"rate\":0.5,\"on\":false}",
        "\nname=Zo%C3%AB+L&rate=1e-3"}},
      {"staff",
       ParseStaff,
       {"id,name,badge,photo\n1,A,11,a.jpg\n02,\"B, b\",2.2E+01,\n",
        "\xEF\xBB\xBFid;name\r\n1;A\r\n"}},
      {"config",
       ParseConfig,
       {"gallery = \"g.db\"\noffline_minutes = 2\n[[doors]]\ndoor = \"a\"\ncamera = \"0\"\nzone = "
        "[0, 0, 0.5, 1]\nliveness = true\n"
        "mqtt = \"mqtt://u:p@127.0.0.1:1\"\nwebhook = \"http://127.0.0.1:1/\"\n"}}};
  return kParsers;
}

}  // namespace likeness::test
