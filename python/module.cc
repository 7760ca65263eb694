#include "bindings.h"

namespace likeness::python {
namespace {

// Other exceptions go on to nanobind's own translation.
void Translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const Error& error) {
    const std::string_view message = error.what();
    const nb::object raised =
        nb::module_::import_("likeness.errors")
            .attr("make")(ToString(error.code()), nb::bytes(message.data(), message.size()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error);
  } catch (const std::filesystem::filesystem_error& failure) {
    raise(Error::From(failure));
  }
}

}  // namespace
}  // namespace likeness::python

NB_MODULE(_core, module) {           // NOLINT
  using namespace likeness::python;  // NOLINT(google-build-using-namespace)
  nb::set_leak_warnings(false);      // Shared engines live until the interpreter ends.
  nb::register_exception_translator(Translate);
  module.attr("version") = LIKENESS_VERSION;
  BindResults(module);
  BindEngine(module);
  BindLearning(module);
}
