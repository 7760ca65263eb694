#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace likeness {

// Faces with labels, to measure on. docs/evaluate.md gives the forms that are read.
struct Dataset {
  struct Item {
    // With ready embeddings it only names the item, and may be empty.
    std::filesystem::path photo;
    // Empty in a list of pairs that names nobody.
    std::string person;
    std::string group;
    // Whether searches take it as enrolled or as a probe. Given for every item or for none.
    std::optional<bool> enrolled;
  };
  struct Pair {
    // Of `items`.
    std::size_t a = 0;
    std::size_t b = 0;
    bool same = false;
    int fold = 0;
    // By default the group that both items are in.
    std::string group;
  };

  std::vector<Item> items;
  // With none, every pair of items counts.
  std::vector<Pair> pairs;
  // Ready embeddings, end to end, if there are any. One of zeros stands for a missed face.
  std::vector<float> embeddings;
};

struct DatasetOptions {
  // Where a list's photos are; by default beside it.
  std::filesystem::path images;
  // For a .npy file: whose each row is.
  std::filesystem::path labels;
  // A CSV with the columns person and group.
  std::filesystem::path groups;
};

// Reads a folder per person, a list of pairs or of photos, or embeddings. Throws kInvalidData,
// naming the line, or kInvalidArgument.
[[nodiscard]] Dataset ReadDataset(const std::filesystem::path& source,
                                  const DatasetOptions& options = {});

}  // namespace likeness
