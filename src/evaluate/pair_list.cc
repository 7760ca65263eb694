#include <algorithm>
#include <charconv>
#include <format>
#include <sstream>

#include "core/files.h"
#include "likeness/evaluate.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

using Fields = std::vector<std::string>;

// Tabs part the fields where there are any, so that a name may hold spaces.
Fields Split(const std::string& line) {
  const auto trim = [](const std::string& text) {
    const std::size_t first = text.find_first_not_of(" \t\r");
    if (first == std::string::npos) return std::string();
    return text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
  };
  std::istringstream stream(trim(line));
  const char separator = stream.view().find('\t') == std::string::npos ? ' ' : '\t';
  Fields fields;
  for (std::string field; std::getline(stream, field, separator);) {
    if (field = trim(field); !field.empty()) fields.push_back(field);
  }
  return fields;
}

// 0 where the field is no positive whole number.
std::size_t ToCount(const std::string& field) {
  unsigned number = 0;
  const char* end = field.data() + field.size();
  return std::from_chars(field.data(), end, number).ptr == end ? number : 0;
}

std::optional<PhotoPair> ToPair(const Fields& fields, const fs::path& images) {
  if (fields.size() != 3 && fields.size() != 4) return std::nullopt;
  const std::string& other = fields[fields.size() == 3 ? 0 : 2];
  const std::size_t first = ToCount(fields[1]);
  const std::size_t second = ToCount(fields.back());
  if (first == 0 || second == 0) return std::nullopt;
  const auto photo = [&](const std::string& name, std::size_t number) {
    return images / name / std::format("{}_{:04}.jpg", name, number);
  };
  return PhotoPair{photo(fields[0], first), photo(other, second), fields[0] == other};
}

}  // namespace

std::vector<PhotoPair> ReadPairs(const fs::path& list, const fs::path& images) {
  const auto invalid = [&](const std::string& why) {
    return Error(ErrorCode::kInvalidData, std::format("'{}' {}", list.string(), why));
  };
  if (!fs::is_directory(images)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' is not a folder. Give the one that holds Name/Name_0001.jpg.",
                            images.string()));
  }

  std::vector<PhotoPair> pairs;
  std::size_t folds = 0;  // The first line may give these, and the pairs of each kind in a fold.
  std::size_t per_kind = 0;
  std::istringstream lines(ReadText(list));
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const Fields fields = Split(line);
    if (fields.empty()) continue;
    if (pairs.empty() && folds == 0 && fields.size() <= 2 && std::ranges::all_of(fields, ToCount)) {
      folds = fields.size() == 2 ? ToCount(fields[0]) : 1;
      per_kind = ToCount(fields.back());
    } else if (const std::optional<PhotoPair> pair = ToPair(fields, images)) {
      pairs.push_back(*pair);
    } else {
      throw invalid(
          std::format("line {} is not a pair: '{:.60}'. Write `Name 1 2` for one person "
                      "and `Name 1 Other 2` for two, with tabs or spaces between.",
                      number, line));
    }
  }
  if (folds != 0 && pairs.size() != 2 * folds * per_kind) {
    throw invalid(
        std::format("has {} pairs, and its first line promises {}. Restore the list, or "
                    "correct that line.",
                    pairs.size(), 2 * folds * per_kind));
  }
  if (pairs.size() < 2) throw invalid("has fewer than two pairs. Add more.");
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i].fold = static_cast<int>(folds > 1 ? i / (2 * per_kind) : i % 10);
  }
  return pairs;
}

}  // namespace likeness
