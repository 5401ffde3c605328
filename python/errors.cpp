// The core's errors as Python's. Python hands over its classes, so that nothing here imports it.
#include "binding.hpp"

namespace pdmcore::binding {
namespace {

// Indexed by ErrorClass. The references are never given back, as the module is never unloaded.
std::array<PyObject*, 3> classes{};

void set_error(ErrorClass which, const char* message) {
  PyObject* registered = classes.at(static_cast<std::size_t>(which));
  py::set_error(registered != nullptr ? registered : PyExc_RuntimeError, message);
}

void register_errors(py::type input, py::type format, py::type busy) {
  classes = {input.release().ptr(), format.release().ptr(), busy.release().ptr()};
}

}  // namespace

void raise(ErrorClass which, const char* message) {
  set_error(which, message);
  throw py::error_already_set();
}

void bind_errors(py::module_& module) {
  module.def("register_errors", register_errors, py::kw_only(), "input"_a, "format"_a, "busy"_a);
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      const bool of_argument = error.cause() == Error::Cause::kArgument;
      set_error(of_argument ? ErrorClass::kInput : ErrorClass::kFormat, error.what());
    }
  });
}

}  // namespace pdmcore::binding
