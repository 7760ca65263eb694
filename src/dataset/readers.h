#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/table.h"
#include "likeness/dataset.h"

// The readers behind ReadDataset, which adds the file's name to their faults. Those that return
// nothing were given a text of another kind.
namespace likeness::dataset {

using Cells = std::vector<std::string>;

[[nodiscard]] Dataset ReadLfwPairs(const std::string& text, const std::filesystem::path& images);
[[nodiscard]] std::optional<Dataset> ReadPairTable(const std::string& text,
                                                   const std::filesystem::path& images);
// Photos or embeddings, each with its person.
[[nodiscard]] std::optional<Dataset> ReadItemTable(const std::string& text,
                                                   const std::filesystem::path& images);
// The same with no embeddings, or one label a line.
[[nodiscard]] std::vector<Dataset::Item> ReadLabels(const std::string& text,
                                                    const std::filesystem::path& images);
// By the person's Folded name.
[[nodiscard]] std::map<std::string, std::string> ReadGroups(const std::string& text);

// Of a NumPy file: the rows of a matrix end to end, and labels that are numbers or text.
struct Matrix {
  std::vector<float> values;
  std::size_t rows = 0;
};
[[nodiscard]] Matrix ReadNpyMatrix(std::string_view bytes);
[[nodiscard]] std::vector<Dataset::Item> ReadNpyLabels(std::string_view bytes);

// What the readers share.

[[noreturn]] void Refuse(const std::string& message);

// Adds the line's number to what `read` throws.
void ForEachRow(const Table& table, std::size_t needed,
                const std::function<void(const Cells&)>& read);

[[nodiscard]] std::optional<bool> ToTruth(const std::string& cell);
[[nodiscard]] std::filesystem::path ToPhoto(std::string cell, const std::filesystem::path& images);
[[nodiscard]] Column FindGroupColumn(const CsvRow& header);
[[nodiscard]] std::string ToGroup(const Cells& cells, Column column);

// The same for labels that differ only in case, in the width of letters or in a final full stop.
[[nodiscard]] std::string Folded(const std::string& label);

// Builds a list of pairs, with one item for each photo.
class PairCollector {
 public:
  void Add(const Dataset::Item& a, const Dataset::Item& b, Dataset::Pair pair);
  // Unless the pairs have `folds` of their own, each kind is dealt into ten.
  [[nodiscard]] Dataset Finish(bool folds);

 private:
  Dataset dataset_;
  std::map<std::filesystem::path, std::size_t> places_;
};

}  // namespace likeness::dataset
