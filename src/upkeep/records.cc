#include "upkeep/records.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "core/calendar.h"
#include "core/digest.h"
#include "core/names.h"
#include "core/pattern.h"

namespace likeness::records {
namespace {

// In the order of their enumerators.
constexpr auto kSuspensions = std::to_array<std::string_view>({"", "operator", "staff_list"});

[[noreturn]] void RefuseValue(const char* field, std::string_view why) {
  throw Error(ErrorCode::kInvalidData, std::format("'{}' {}.", field, why));
}

// A field that is absent counts as null, and a null as empty.
template <class T>
std::optional<T> Maybe(const Json& line, const char* field) {
  const auto found = line.find(field);
  return found == line.end() || found->is_null() ? std::nullopt : std::optional(found->get<T>());
}

std::string TextIn(const Json& line, const char* field) {
  return Maybe<std::string>(line, field).value_or("");
}

std::string IdIn(const Json& line, const char* field, bool needed = true) {
  std::string id = TextIn(line, field);
  if (!IsRandomId(id) && (needed || !id.empty())) RefuseValue(field, "is not a UUID");
  return id;
}

std::string TimeIn(const Json& line, const char* field) {
  constexpr std::int64_t kYear9999 = 253'370'764'800;
  const std::string time = TextIn(line, field);
  const std::int64_t seconds = UnixSeconds(time);
  if (seconds <= 0 || seconds >= kYear9999 || time.contains('\0'))
    RefuseValue(field, "is not a time with its zone, such as 2030-01-31T08:15:00.000Z");
  return Match(R"([\d-]{10}T[\d:]{8}Z)", time).empty() ? ParseTime(time, false) : time;
}

std::int64_t WholeIn(const Json& line, const char* field, std::int64_t least, std::int64_t most) {
  const Json& value = line.at(field);
  if (!value.is_number_integer() || value < least || value > most)
    RefuseValue(field, std::format("is not a whole number from {} to {}", least, most));
  return value.get<std::int64_t>();
}

std::string BytesIn(const Json& line, const char* field) {
  if (std::optional<std::string> bytes = FromBase64(TextIn(line, field))) return *bytes;
  RefuseValue(field, "is not base64");
}

std::vector<float> FloatsIn(const Json& line, const char* field, std::size_t count) {
  constexpr double kLargest = 1e15;  // Sums of their squares must stay finite.
  const auto values = line.at(field).get<std::vector<double>>();
  if (values.size() != count ||
      !std::ranges::all_of(values, [](double value) { return std::abs(value) < kLargest; }))
    RefuseValue(field, std::format("does not hold {} finite numbers", count));
  return {values.begin(), values.end()};
}

}  // namespace

Json Write(const Head& head) {
  Json line = {{"type", kKind},
               {"version", kVersion},
               {"model", nullptr},
               {"calibration", TextOrNull(head.calibration)},
               {"keeps_crops", head.keeps_crops}};
  if (const auto& model = head.model)
    line["model"] = {
        {"name", model->name}, {"digest", model->digest}, {"dimensions", model->dimensions}};
  return line;
}

Head ReadHead(const Json& line) {
  if (!line.is_object() || TextIn(line, "type") != kKind)
    throw Error(ErrorCode::kInvalidData,
                "it does not begin as a file from `likeness gallery export` does.");
  if (line.at("version") != kVersion)
    RefuseValue("version", "is one that this program does not read. Upgrade Likeness");
  Head head = {.calibration = TextIn(line, "calibration"),
               .keeps_crops = Maybe<bool>(line, "keeps_crops").value_or(true)};
  if (const Json& model = line.at("model"); !model.is_null()) {
    head.model = {CanonicalName(TextIn(model, "name")), CanonicalName(TextIn(model, "digest")),
                  static_cast<int>(WholeIn(model, "dimensions", 1, 1'000'000))};
  }
  return head;
}

Json Write(const Person& person) {
  const Access& access = person.access;
  return {{"type", "person"},
          {"id", person.id},
          {"name", person.name},
          {"staff_id", TextOrNull(access.staff_id)},
          {"badge", TextOrNull(access.badge)},
          {"suspended_by", TextOrNull(kSuspensions.at(std::to_underlying(access.suspension)))},
          {"valid_until", TextOrNull(access.valid_until)},
          {"doors", access.doors},
          {"mode", ToString(access.mode)}};
}

Person ReadPerson(const Json& line) {
  Person person = {IdIn(line, "id"), CanonicalName(TextIn(line, "name"))};
  // A misspelt limit would be lifted unnoticed.
  const Json known = Write(person);
  for (const auto& field : line.items()) {
    if (!known.contains(field.key()))
      RefuseValue(field.key().substr(0, 40).c_str(), "is not a field of a person");
  }
  Access& access = person.access;
  if (const auto id = Maybe<std::string>(line, "staff_id")) access.staff_id = CanonicalStaffId(*id);
  if (const auto badge = Maybe<std::string>(line, "badge")) access.badge = CanonicalBadge(*badge);
  const auto* suspension = std::ranges::find(kSuspensions, TextIn(line, "suspended_by"));
  if (suspension == kSuspensions.end())
    RefuseValue("suspended_by", "is not null, operator or staff_list");
  access.suspension = static_cast<Suspension>(suspension - kSuspensions.begin());
  access.valid_until = TextIn(line, "valid_until");
  if (!access.valid_until.empty()) CheckDay(access.valid_until);
  for (const std::string& door :
       Maybe<std::vector<std::string>>(line, "doors").value_or(std::vector<std::string>()))
    access.doors.push_back(CanonicalName(door));
  access.mode = ParseMode(Maybe<std::string>(line, "mode").value_or("face"));
  return person;
}

Json Write(const StoredSample& sample, const std::string& person) {
  Json line = {{"type", "sample"},
               {"id", sample.id},
               {"person", person},
               {"enrolled_at", sample.enrolled_at},
               {"forced", sample.forced},
               {"flaw", TextOrNull(ToString(sample.flaw))},
               {"source", sample.source},
               {"embedding", sample.embedding},
               {"crop", TextOrNull(ToBase64(sample.crop))},
               {"crop_landmarks", nullptr}};
  if (sample.crop.empty()) return line;
  for (const auto& [x, y] : sample.crop_landmarks) {
    line["crop_landmarks"].push_back(x);
    line["crop_landmarks"].push_back(y);
  }
  return line;
}

StoredSample ReadSample(const Json& line, int dimensions) {
  StoredSample sample = {};
  sample.id = IdIn(line, "id");
  sample.enrolled_at = TimeIn(line, "enrolled_at");
  sample.source = TextIn(line, "source");
  sample.embedding = FloatsIn(line, "embedding", dimensions);
  sample.crop = BytesIn(line, "crop");
  sample.forced = Maybe<bool>(line, "forced").value_or(false);
  if (!std::isnormal(std::transform_reduce(sample.embedding.begin(), sample.embedding.end(),
                                           sample.embedding.begin(), 0.0F)))
    RefuseValue("embedding", "has no length");
  for (const std::string flaw = TextIn(line, "flaw"); ToString(sample.flaw) != flaw;) {
    if (sample.flaw == Flaw::kTooClose) RefuseValue("flaw", "is not a known one");
    sample.flaw = static_cast<Flaw>(std::to_underlying(sample.flaw) + 1);
  }
  if (sample.crop.empty()) return sample;
  const std::vector<float> values =
      FloatsIn(line, "crop_landmarks", 2 * sample.crop_landmarks.size());
  for (std::size_t i = 0; Point& point : sample.crop_landmarks) point = {values[i++], values[i++]};
  return sample;
}

Json Write(const Event& event) {
  return {{"type", "event"},
          {"id", event.id},
          {"time", event.time},
          {"expires", event.expires},
          {"door", event.door},
          {"mode", ToString(event.mode)},
          {"reason", ToString(event.reason)},
          {"detail", TextOrNull(event.detail)},
          {"person", TextOrNull(event.person.id)},
          {"candidate", TextOrNull(event.candidate.id)},
          {"frame", NumberOrNull(event.frame)},
          {"score", NumberOrNull(event.score)},
          {"threshold", NumberOrNull(event.threshold)},
          {"false_accept_rate", NumberOrNull(event.false_accept_rate)},
          {"quality", NumberOrNull(event.quality)},
          {"liveness", NumberOrNull(event.liveness)},
          {"crop", TextOrNull(ToBase64(event.crop))}};
}

Event ReadEvent(const Json& line) {
  return {.id = IdIn(line, "id"),
          .time = TimeIn(line, "time"),
          .door = CanonicalName(TextIn(line, "door")),
          .mode = ParseMode(TextIn(line, "mode")),
          .reason = ParseReason(TextIn(line, "reason")),
          .detail = TextIn(line, "detail"),
          .person = {IdIn(line, "person", false)},
          .candidate = {IdIn(line, "candidate", false)},
          .frame = Maybe<double>(line, "frame").transform([&](double) {
            return WholeIn(line, "frame", 0, INT64_MAX);
          }),
          .score = Maybe<double>(line, "score"),
          .threshold = Maybe<double>(line, "threshold"),
          .false_accept_rate = Maybe<double>(line, "false_accept_rate"),
          .quality = Maybe<double>(line, "quality"),
          .liveness = Maybe<double>(line, "liveness"),
          .crop = BytesIn(line, "crop"),
          .expires = TimeIn(line, "expires")};
}

Json Write(const AuditEntry& entry) {
  return {{"type", "audit"},
          {"time", entry.time},
          {"author", entry.author},
          {"action", entry.action},
          {"person", TextOrNull(entry.person.id)},
          {"detail", TextOrNull(entry.detail)}};
}

AuditEntry ReadAuditEntry(const Json& line) {
  return {0,
          TimeIn(line, "time"),
          TextIn(line, "author"),
          TextIn(line, "action"),
          TextIn(line, "detail"),
          {IdIn(line, "person", false)}};
}

}  // namespace likeness::records
