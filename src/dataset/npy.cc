// NumPy's .npy files: a line that describes the array, and then its bytes.

#include <Eigen/Core>
#include <glib.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <format>

#include "core/names.h"
#include "core/pattern.h"
#include "dataset/readers.h"

namespace likeness::dataset {
namespace {

struct Array {
  std::string type;  // Such as "f4" or "U12".
  bool by_column = false;
  std::size_t rows = 0;
  std::size_t columns = 1;
  std::size_t item_size = 0;
  std::string_view data;

  [[nodiscard]] std::string_view Item(std::size_t row, std::size_t column) const {
    return data.substr((by_column ? (column * rows) + row : (row * columns) + column) * item_size,
                       item_size);
  }
};

Array ParseArray(std::string_view bytes) {
  if (!bytes.starts_with("\x93NUMPY")) Refuse("it is not a NumPy array. Save one with numpy.save.");
  // The header's length, which may itself hold a line feed, ends within 12 bytes.
  const std::size_t end = bytes.substr(0, 10'000).find('\n', 12);
  const std::string header(end == std::string_view::npos ? "" : bytes.substr(12, end - 12));
  const auto type = Match(R"(.*descr': *'[<|]([fiuSU])([1-9]\d{0,3})'.*)", header);
  const auto shape = Match(R"(.*'shape': *\((\d{1,9}), *(\d{0,9})\).*)", header);
  if (type.empty() || shape.empty()) {
    Refuse(
        "it does not hold plain numbers or text in one or two dimensions. Save it again, with a "
        "row for each face and no Python objects.");
  }
  Array array = {.type = type[1] + type[2],
                 .by_column = header.contains("'fortran_order': True"),
                 .rows = std::stoul(shape[1]),
                 .columns = shape[2].empty() ? 1 : std::stoul(shape[2]),
                 .item_size = std::stoul(type[2]) * (type[1] == "U" ? 4 : 1),
                 .data = bytes.substr(end + 1)};
  if (array.data.empty() || array.data.size() % array.item_size != 0 ||
      array.data.size() / array.item_size != array.rows * array.columns) {
    Refuse("it is empty or cut short. Save it again.");
  }
  return array;
}

template <class T>
double As(std::string_view item) {
  T value{};
  std::memcpy(static_cast<void*>(&value), item.data(), sizeof value);
  return static_cast<double>(value);
}

auto NumberReader(const std::string& type) {
  static const std::map<std::string, double (*)(std::string_view)> kReaders = {
      {"f2", As<Eigen::half>},   {"f4", As<float>},        {"f8", As<double>},
      {"i1", As<std::int8_t>},   {"i2", As<std::int16_t>}, {"i4", As<std::int32_t>},
      {"i8", As<std::int64_t>},  {"u1", As<std::uint8_t>}, {"u2", As<std::uint16_t>},
      {"u4", As<std::uint32_t>}, {"u8", As<std::uint64_t>}};
  const auto found = kReaders.find(type);
  if (found == kReaders.end())
    Refuse(std::format("its type, {}, is not read. Save it as float32.", type));
  return found->second;
}

std::string ToLabel(const Array& array, std::string_view item) {
  if (array.type[0] == 'S') return std::string(item.substr(0, item.find('\0')));
  if (array.type[0] != 'U') return std::format("{}", NumberReader(array.type)(item));
  std::vector<gunichar> letters(item.size() / sizeof(gunichar));
  std::memcpy(letters.data(), item.data(), item.size());
  g_autofree const char* text =
      g_ucs4_to_utf8(letters.data(), std::ssize(letters), nullptr, nullptr, nullptr);
  return text == nullptr ? "" : text;
}

}  // namespace

Matrix ReadNpyMatrix(std::string_view bytes) {
  const Array array = ParseArray(bytes);
  if (array.columns < 2) Refuse("it has one value a row. Give a matrix with a row for each face.");
  const auto read = NumberReader(array.type);
  Matrix matrix = {std::vector<float>(array.rows * array.columns), array.rows};
  for (std::size_t row = 0; row < array.rows; ++row) {
    Eigen::Map<Eigen::ArrayXf> values(&matrix.values[row * array.columns],
                                      static_cast<Eigen::Index>(array.columns));
    for (Eigen::Index i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(read(array.Item(row, i)));
    if (values.isNaN().all()) values.setZero();
    if (!values.allFinite())
      Refuse(std::format("row {} holds a value that is not a number. Save it again.", row + 1));
  }
  return matrix;
}

std::vector<Dataset::Item> ReadNpyLabels(std::string_view bytes) {
  const Array array = ParseArray(bytes);
  if (array.columns != 1) Refuse("it has several values a row. Give one label for each face.");
  std::vector<Dataset::Item> items(array.rows);
  for (std::size_t row = 0; row < array.rows; ++row) {
    items[row].person = CanonicalName(ToLabel(array, array.Item(row, 0)));
  }
  return items;
}

}  // namespace likeness::dataset
