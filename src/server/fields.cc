#include "server/fields.h"

#include <glib.h>

#include <algorithm>
#include <charconv>
#include <format>
#include <ranges>

#include "core/pattern.h"
#include "likeness/error.h"

namespace likeness::server {
namespace {

[[noreturn]] void RefuseField(const std::string& name, std::string_view why) {
  throw Error(ErrorCode::kInvalidArgument, std::format("'{}' {}", name, why));
}

// Limits keep the tree, and the time to build it, in proportion to any real request.
nlohmann::json ParseJson(const std::string& text) {
  using Event = nlohmann::json::parse_event_t;
  int values = 0;
  int containers = 0;
  const auto count = [&](int depth, Event event, const nlohmann::json&) {
    if (event == Event::object_start || event == Event::array_start) ++containers;
    if (depth <= 4 && containers <= 1000 && ++values <= 200'000) return true;
    throw Error(ErrorCode::kRequestTooLarge,
                "the JSON is too deep, or holds too many values. Send less at a time.");
  };
  nlohmann::json parsed = nlohmann::json::parse(text, count, false);
  if (!parsed.is_discarded()) return parsed;
  throw Error(ErrorCode::kInvalidArgument,
              "the body is not valid JSON in UTF-8. Check its quotes and commas.");
}

// curl calls every body a form, so only the first bytes tell. No image begins as these two do.
bool IsForm(std::string_view body) {
  return !Match(R"((?s)\w+=.*)", std::string(body.substr(0, 32))).empty();
}

bool IsJson(std::string_view body) {
  if (body.starts_with("\xEF\xBB\xBF")) body.remove_prefix(3);
  const std::size_t first = body.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && (body[first] == '{' || body[first] == '[');
}

std::string ScalarText(const std::string& name, const nlohmann::json& value) {
  if (value.is_structured()) RefuseField(name, "is a list or an object. Give one plain value.");
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string DecodedPhoto(const std::string& name, std::string text) {
  if (text.starts_with("data:")) text.erase(0, text.find(',') + 1);
  if (text.contains(':') || text.contains('.'))
    RefuseField(name, "is not base64. Send the photo itself; the server opens no address or path.");
  gsize size = 0;
  if (text.size() > 1) g_base64_decode_inplace(text.data(), &size);
  text.resize(size);
  return text;
}

template <class Value>
Value ParseNumber(const std::string& name, const std::string& text, Value least, Value most) {
  Value value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (stop == end && error == std::errc() && value >= least && value <= most) return value;
  RefuseField(name, std::format("is '{:.40}'. Give a number from {} to {}.", text, least, most));
}

}  // namespace

Fields::Fields(const std::string& query, http::Body body, const std::string& bare,
               int most_megapixels)
    : parts_(std::move(body.parts)), most_megapixels_(most_megapixels) {
  constexpr std::size_t kLongestForm = 65'536;
  parts_.append_range(http::ParseQuery(query));
  if (IsJson(body.bytes)) {
    json_ = ParseJson(body.bytes);
  } else if (bare.empty() || IsForm(body.bytes)) {
    if (body.bytes.size() > kLongestForm)
      throw Error(ErrorCode::kRequestTooLarge,
                  "the form is too long. Send photos in a multipart form.");
    parts_.append_range(http::ParseQuery(body.bytes));
  } else if (!body.bytes.empty()) {
    parts_.push_back({bare, std::move(body.bytes)});
  }
}

const nlohmann::json* Fields::InJson(const std::string& name) const {
  const auto found = json_.find(name);
  return found == json_.end() || found->is_null() ? nullptr : &*found;
}

std::vector<std::string> Fields::Names() const {
  auto names = parts_ | std::views::transform(&http::Part::name) | std::ranges::to<std::vector>();
  for (const auto& item : json_.items()) names.push_back(item.key());
  return names;
}

bool Fields::Has(const std::string& name) const {
  return InJson(name) != nullptr || std::ranges::contains(parts_, name, &http::Part::name);
}

std::optional<std::string> Fields::Text(const std::string& name) const {
  std::optional<std::string> text;
  if (const nlohmann::json* value = InJson(name)) text = ScalarText(name, *value);
  for (const http::Part& part : parts_) {
    if (part.name != name) continue;
    if (text) RefuseField(name, "is given twice. Give it once.");
    text = part.content;
  }
  return text;
}

std::string Fields::Need(const std::string& name) const {
  if (std::optional<std::string> text = Text(name)) return *text;
  RefuseField(name, "is missing. Give it in the query, the form or the JSON.");
}

std::optional<bool> Fields::Flag(const std::string& name) const {
  return Text(name).transform([&](const std::string& text) {
    const std::optional<bool> flag = ParseSwitch(text);
    if (!flag) RefuseField(name, std::format("is '{:.40}'. Give true or false.", text));
    return *flag;
  });
}

std::optional<double> Fields::Number(const std::string& name, double least, double most) const {
  return Text(name).transform(
      [&](const auto& text) { return ParseNumber(name, text, least, most); });
}

std::optional<std::int64_t> Fields::Whole(const std::string& name, std::int64_t least,
                                          std::int64_t most) const {
  return Text(name).transform(
      [&](const auto& text) { return ParseNumber(name, text, least, most); });
}

std::optional<std::vector<std::string>> Fields::List(const std::string& name) const {
  using Texts = std::vector<std::string>;
  if (const nlohmann::json* list = InJson(name); list != nullptr && list->is_array()) {
    Texts texts;
    for (const nlohmann::json& item : *list) texts.push_back(ScalarText(name, item));
    return texts;
  }
  return Text(name).transform([](const std::string& text) {
    return text | std::views::split(',') | std::ranges::to<Texts>();
  });
}

std::vector<Photo> Fields::Photos(const std::string& name, const std::string& faces) const {
  constexpr std::size_t kMostPhotos = 20;
  std::vector<Photo> photos;
  const auto add = [&](std::string bytes, const std::string& called) {
    if (photos.size() == kMostPhotos)
      RefuseField(name, std::format("holds over {} photos. Send fewer at a time.", kMostPhotos));
    photos.push_back(
        Photo::FromBytes(std::move(bytes), called).WithMostMegapixels(most_megapixels_));
  };
  for (const http::Part& part : parts_) {
    if (part.name == name) add(part.content, part.filename.empty() ? name : part.filename);
  }
  if (const nlohmann::json* given = InJson(name)) {
    // A plain value counts as a list of itself.
    for (const nlohmann::json& item : *given) add(DecodedPhoto(name, ScalarText(name, item)), name);
  }
  if (photos.empty())
    RefuseField(name,
                "is missing. Send the photo as a file of a multipart form, or as base64 in JSON.");
  if (const auto numbers = faces.empty() ? std::nullopt : List(faces)) {
    if (numbers->size() != photos.size())
      RefuseField(faces, "needs a number for each photo; 0 is its main face.");
    for (auto&& [photo, number] : std::views::zip(photos, *numbers))
      photo = photo.WithFace(ParseNumber(faces, number, 0, 10'000));
  }
  return photos;
}

Photo Fields::OnePhoto(const std::string& name, const std::string& face) const {
  const std::vector<Photo> photos = Photos(name, face);
  if (photos.size() > 1) RefuseField(name, "holds several photos. Send one at a time.");
  return photos.front();
}

}  // namespace likeness::server
