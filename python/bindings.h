#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "likeness/dataset.h"
#include "wire/results.h"

namespace likeness::python {

namespace nb = nanobind;
using nb::literals::operator""_a;  // NOLINT(misc-unused-using-decls)
using Path = std::filesystem::path;

// Lets other threads run during a call.
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

// What the command line's --json prints, as a dict.
using Record = nb::typed<nb::dict, nb::str, nb::any>;
[[nodiscard]] Record ToRecord(const Json& object);

// Rows of embeddings, with whose each is.
[[nodiscard]] Dataset ToDataset(const std::vector<std::string>& names, nb::handle embeddings);

// A path, an image file's bytes, an array of pixels, or a PIL image. It is read inside the call,
// since a caster may not throw.
struct PhotoArgument {
  // Needs the GIL.
  [[nodiscard]] Photo Read() const;

  nb::object source;
};

void BindResults(nb::module_& module);
void BindEngine(nb::module_& module);
void BindLearning(nb::module_& module);

}  // namespace likeness::python

template <>
struct nanobind::detail::type_caster<likeness::python::PhotoArgument> {
  NB_TYPE_CASTER(likeness::python::PhotoArgument, const_name("likeness.photos.Photo"))  // NOLINT

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    value.source = borrow(source);
    return true;
  }
};
