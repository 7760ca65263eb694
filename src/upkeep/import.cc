#include <cerrno>
#include <format>
#include <fstream>
#include <set>

#include "core/phrases.h"
#include "likeness/upkeep.h"
#include "upkeep/records.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void RefuseLine(const std::string& why) { throw Error(ErrorCode::kInvalidData, why); }

class JsonLines {
 public:
  explicit JsonLines(const fs::path& file) : stream_(file, std::ios::binary) {
    if (!stream_ || fs::is_directory(file))
      throw fs::filesystem_error("", file, {stream_ ? EISDIR : errno, std::generic_category()});
  }

  // Nothing at the end. Blank lines are passed over.
  std::optional<Json> Next() {
    while (!stream_.eof()) {
      ++number_;
      stream_.getline(buffer_.data(), std::ssize(buffer_));
      const std::string_view line(buffer_.data(), stream_.gcount() - (stream_.good() ? 1 : 0));
      if (line.starts_with("SQLite format"))
        RefuseLine("it is a backup, which `likeness gallery restore` takes.");
      if (line.starts_with('\x80'))
        RefuseLine(
            "it is a Python pickle, which can run code. Load it in Python, and call "
            "likeness.Gallery().import_encodings(names, encodings).");
      if (stream_.fail() && !stream_.eof()) RefuseLine("it is over the limit of 4 MB.");
      if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
      ++count_;
      // The parser's time grows with the square of these.
      int parts = 0;
      return Json::parse(line, [&](int, Json::parse_event_t event, const Json&) {
        if (event != Json::parse_event_t::value && ++parts > 200)
          RefuseLine("it has too many fields, lists or objects.");
        return true;
      });
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t number() const { return number_; }
  // Of those that are not blank.
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  static constexpr std::size_t kLongest = 4'000'000;

  std::ifstream stream_;
  std::string buffer_ = std::string(kLongest + 1, '\0');
  std::size_t number_ = 0;
  std::size_t count_ = 0;
};

// Adds records to a store, inside its transaction.
class Importer {
 public:
  // Only a gallery with no history takes the settings and the audit log of another.
  Importer(Store& store, const records::Head& head)
      : store_(store), model_(head.model), fresh_(store.IsBlank() && store.IsEmpty()) {
    if (model_) store.Use(*model_);
    if (!fresh_) return;
    if (!head.keeps_crops) store.SetKeepsCrops(false);
    if (model_ && !head.calibration.empty()) store.SetCalibration(head.calibration);
  }

  void Take(const std::string& type, const Json& line) {
    if (type == "sample") {
      TakeSample(line);
      return;
    }
    StorePerson();
    if (type == "person") {
      TakePerson(records::ReadPerson(line));
    } else if (type == "event") {
      if (store_.events().Add(records::ReadEvent(line))) ++done_.events;
    } else if (type == "audit") {
      if (const AuditEntry entry = records::ReadAuditEntry(line); fresh_) store_.Log(entry);
    } else {
      RefuseLine("its 'type' is not person, sample, event, audit or end.");
    }
  }

  Transfer Finish() {
    StorePerson();
    store_.Log("import", "", Count(done_.people, "person", "people"));
    return done_;
  }

 private:
  void TakePerson(const Person& person) {
    person_ = person;
    known_ = store_.FindById(person.id).has_value();
    if (known_) return;
    const auto refuse = [&](const Person& other, const char* what) {
      RefuseLine(std::format("'{}' has the {} of another person, {}. Change or remove one of them.",
                             person.name, what, other.id));
    };
    if (const auto other = store_.FindByBadge(person.access.badge)) refuse(*other, "badge");
    if (const auto other = store_.FindByStaffId(person.access.staff_id)) refuse(*other, "staff id");
    if (!person.access.staff_id.empty()) return;
    for (const Person& other : store_.FindByName(person.name)) {
      if (other.access.staff_id.empty()) refuse(other, "name");
    }
  }

  void TakeSample(const Json& line) {
    if (!person_ || line.at("person") != person_->id)
      RefuseLine("a sample must follow its person.");
    if (!model_) RefuseLine("a sample needs a 'model' in the first line.");
    StoredSample sample = records::ReadSample(line, model_->dimensions);
    if (known_) return;
    if (!sample_ids_.insert(sample.id).second || (!fresh_ && store_.OwnerOfSample(sample.id)))
      RefuseLine("another sample has its id.");
    samples_.push_back(std::move(sample));
  }

  void StorePerson() {
    const std::optional<Person> person = std::exchange(person_, std::nullopt);
    if (!person) return;
    ++(known_ ? done_.known : done_.people);
    done_.samples += samples_.size();
    if (!known_) store_.Put(*person, std::exchange(samples_, {}));
  }

  Store& store_;
  std::optional<GalleryModel> model_;
  bool fresh_;
  std::optional<Person> person_;
  bool known_ = false;
  std::vector<StoredSample> samples_;
  std::set<std::string> sample_ids_;
  Transfer done_;
};

Transfer ImportLines(JsonLines& lines, const GalleryPlace& gallery) {
  const records::Head head = records::ReadHead(lines.Next().value_or(Json()));
  CreateStore(gallery, {});
  const std::unique_ptr<Store> store = OpenStore(gallery, kLongPatience);
  Transfer done;
  store->Transact([&] {
    Importer importer(*store, head);
    while (const std::optional<Json> line = lines.Next()) {
      const auto type = line->at("type").get<std::string>();
      if (type != "end") {
        importer.Take(type, *line);
        continue;
      }
      if (line->value("lines", Json(lines.count())) != lines.count() || lines.Next())
        RefuseLine(
            R"(lines were added or lost. If that is meant, end the file with {"type":"end"}.)");
      done = importer.Finish();
      return;
    }
    RefuseLine("it is cut off. Export or copy it again.");
  });
  return done;
}

}  // namespace

Transfer ImportGallery(const fs::path& file, const GalleryPlace& gallery) {
  JsonLines lines(file);
  const auto at_line = [&](std::string_view why) {
    return Error(ErrorCode::kInvalidData,
                 std::format("nothing was imported from '{}', because of line {}: {}",
                             file.string(), lines.number(), why));
  };
  try {
    return ImportLines(lines, gallery);
  } catch (const Json::parse_error&) {
    throw at_line("it is not JSON in UTF-8, or is cut off. Export or copy it again.");
  } catch (const Json::exception& failure) {
    throw at_line(std::format("a field is missing or of the wrong kind ({}).", failure.what()));
  } catch (const Error& error) {
    using enum ErrorCode;
    if (error.code() == kInvalidData || error.code() == kInvalidName ||
        error.code() == kInvalidArgument)
      throw at_line(error.what());
    throw;
  }
}

}  // namespace likeness
