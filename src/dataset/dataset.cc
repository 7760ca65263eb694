#include "likeness/dataset.h"

#include <algorithm>
#include <format>
#include <set>

#include "core/files.h"
#include "core/names.h"
#include "dataset/readers.h"
#include "likeness/photo.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

// What `read` makes of a file's contents, whose faults then name the file.
auto Parse(const fs::path& file, const std::string& contents, const auto& read) {
  try {
    return read(contents);
  } catch (const Error& error) {
    dataset::Refuse(std::format("cannot use '{}': {}", file.string(), error.what()));
  }
}

auto ParseNpy(const fs::path& file, const auto& read) {
  return Parse(file, ReadFile(file, ErrorCode::kInvalidData), read);
}

bool IsNpy(const fs::path& file) {
  return file.extension() == ".npy" || file.extension() == ".npz";
}

Dataset ReadFolder(const fs::path& folder) {
  Dataset dataset;
  for (const auto& [name, photos] : ListPeoplePhotos(folder)) {
    const std::string person = Attempt([&] { return CanonicalName(name); }).value_or(name);
    for (const fs::path& photo : photos) dataset.items.push_back({photo, person});
  }
  return dataset;
}

Dataset ReadNpy(const fs::path& file, const fs::path& labels, const fs::path& images) {
  if (labels.empty()) {
    throw Error(
        ErrorCode::kInvalidArgument,
        std::format("'{}' does not say whose its rows are. Add --labels FILE.", file.string()));
  }
  dataset::Matrix matrix = ParseNpy(file, dataset::ReadNpyMatrix);
  Dataset dataset = {.embeddings = std::move(matrix.values)};
  dataset.items = IsNpy(labels) ? ParseNpy(labels, dataset::ReadNpyLabels)
                                : Parse(labels, ReadText(labels), [&](const std::string& text) {
                                    return dataset::ReadLabels(text, images);
                                  });
  if (dataset.items.size() != matrix.rows) {
    dataset::Refuse(
        std::format("'{}' has {} rows, and '{}' {} labels. Give one label for each row, "
                    "and name a column of them 'person'.",
                    file.string(), matrix.rows, labels.string(), dataset.items.size()));
  }
  return dataset;
}

Dataset ReadList(const fs::path& file, const fs::path& images) {
  return Parse(file, ReadText(file), [&](const std::string& text) {
    if (auto pairs = dataset::ReadPairTable(text, images)) return std::move(*pairs);
    if (auto items = dataset::ReadItemTable(text, images)) return std::move(*items);
    if (file.extension() != ".csv") return dataset::ReadLfwPairs(text, images);
    dataset::Refuse(
        "no line names the columns. Begin with a,b,same for pairs, photo,person for photos, or "
        "person,v1,v2,... for embeddings.");
  });
}

// A photo that is listed twice would be compared with itself.
void RefuseRepeats(const Dataset& dataset, const fs::path& source) {
  std::set<fs::path> seen;
  for (const Dataset::Item& item : dataset.items) {
    if (seen.insert(item.photo).second) continue;
    dataset::Refuse(
        std::format("'{}' lists '{}' twice. Remove one.", source.string(), item.photo.string()));
  }
}

void AddGroups(Dataset& dataset, const fs::path& file) {
  const auto groups = Parse(file, ReadText(file), dataset::ReadGroups);
  bool any = false;
  for (Dataset::Item& item : dataset.items) {
    const auto found = groups.find(dataset::Folded(item.person));
    if (found == groups.end()) continue;
    item.group = found->second;
    any = true;
  }
  if (!any) {
    dataset::Refuse(std::format(
        "'{}' names none of the people. Spell them as their folders or labels do.", file.string()));
  }
}

// Each takes its shortest spelling.
void UnifyGroups(Dataset& dataset) {
  std::map<std::string, std::vector<std::string*>> uses;
  for (Dataset::Item& item : dataset.items)
    uses[dataset::Folded(item.group)].push_back(&item.group);
  for (Dataset::Pair& pair : dataset.pairs)
    uses[dataset::Folded(pair.group)].push_back(&pair.group);
  for (const auto& [folded, spellings] : uses) {
    const std::string shortest = *std::ranges::min(spellings, {}, &std::string::size);
    for (std::string* spelling : spellings) *spelling = shortest;
  }
}

}  // namespace

Dataset ReadDataset(const fs::path& source, const DatasetOptions& options) {
  if (!options.images.empty() && !fs::is_directory(options.images)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' is not a folder. Give the one that holds the listed photos.",
                            options.images.string()));
  }
  if (!options.labels.empty() && !IsNpy(source)) {
    throw Error(ErrorCode::kInvalidArgument, "only a .npy file takes --labels. Leave it out.");
  }
  const fs::path images = options.images.empty() ? source.parent_path() : options.images;
  Dataset dataset;
  if (fs::is_directory(source)) {
    dataset = ReadFolder(source);
  } else {
    dataset = IsNpy(source) ? ReadNpy(source, options.labels, images) : ReadList(source, images);
  }
  if (dataset.embeddings.empty()) RefuseRepeats(dataset, source);
  if (!options.groups.empty()) AddGroups(dataset, options.groups);
  UnifyGroups(dataset);
  return dataset;
}

}  // namespace likeness
