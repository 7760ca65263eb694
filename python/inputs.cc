// From Python's values to the engine's.

#include <algorithm>
#include <format>

#include "bindings.h"

namespace likeness::python {
namespace {

Photo OfArray(nb::handle source) {
  const nb::object plain = nb::module_::import_("numpy").attr("ascontiguousarray")(source);
  nb::ndarray<const std::uint8_t, nb::c_contig, nb::device::cpu> pixels;
  const auto text = [&](const char* field) {
    return nb::cast<std::string>(plain.attr(field).attr("__str__")());
  };
  const auto fits = [](std::size_t side) { return side <= INT32_MAX; };
  if (!nb::try_cast(plain, pixels, false) || pixels.ndim() < 2 || pixels.ndim() > 3 ||
      !fits(pixels.shape(0)) || !fits(pixels.shape(1))) {
    throw Error(
        ErrorCode::kInvalidArgument,
        std::format("the array is of {}, with the shape {}. Give uint8, as height x width for "
                    "grey, or x 3 for RGB.",
                    text("dtype"), text("shape")));
  }
  const nb::gil_scoped_release unlocked;
  return Photo::FromPixels({reinterpret_cast<const char*>(pixels.data()), pixels.size()},
                           static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0)),
                           "the image");
}

Photo OfBytes(nb::handle source) {
  const nb::bytes bytes(source);
  return Photo::FromBytes({bytes.c_str(), bytes.size()}, "the image");
}

// Any mode but RGB goes by way of a file's bytes, so that it gives what the file would.
Photo OfPilImage(nb::handle source) {
  constexpr int kOrientationTag = 0x0112;
  const bool turned = !source.attr("getexif")().attr("get")(kOrientationTag, 1).equal(nb::int_(1));
  const nb::object upright =
      turned ? nb::module_::import_("PIL.ImageOps").attr("exif_transpose")(source)
             : nb::borrow(source);
  const auto mode = nb::cast<std::string>(upright.attr("mode"));
  if (mode == "RGB") return OfArray(upright);
  const nb::object file = nb::module_::import_("io").attr("BytesIO")();
  upright.attr("save")(file, mode == "CMYK" ? "TIFF" : "PNG");
  return OfBytes(file.attr("getvalue")());
}

}  // namespace

Photo PhotoArgument::Read() const {
  if (nb::hasattr(source, "getexif")) return OfPilImage(source);
  if (nb::hasattr(source, "__array__")) return OfArray(source);
  if (PyObject_CheckBuffer(source.ptr()) != 0) return OfBytes(source);
  Path file;
  if (!nb::try_cast(source, file))
    throw nb::type_error("a photo is a path, bytes, a NumPy array or a PIL image.");
  nb::module_::import_("os").attr("stat")(source);  // Raises FileNotFoundError, as open() does.
  return file;
}

Dataset ToDataset(const std::vector<std::string>& names, nb::handle embeddings) {
  nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu> rows;
  if (!nb::try_cast(nb::module_::import_("numpy").attr("ascontiguousarray")(embeddings, "float32"),
                    rows))
    throw Error(ErrorCode::kInvalidData,
                "the embeddings are not a matrix. Give a row for each face.");
  if (names.size() != rows.shape(0)) {
    throw Error(ErrorCode::kInvalidData,
                std::format("there are {} names and {} rows. Give a name for each row.",
                            names.size(), rows.shape(0)));
  }
  Dataset dataset = {.embeddings = {rows.data(), rows.data() + rows.size()}};
  if (!std::ranges::all_of(dataset.embeddings, [](float value) { return std::isfinite(value); }))
    throw Error(ErrorCode::kInvalidData, "a value is not a number. Leave its row out.");
  for (const std::string& name : names) dataset.items.push_back({.person = name});
  return dataset;
}

}  // namespace likeness::python
