#include "binding.hpp"
#include "model_file/model_file.hpp"

PYBIND11_MODULE(_core, module) {
  namespace py = pybind11;
  using namespace pdmcore;

  module.doc() = "The compiled core of pdmcore. Not a public interface.";
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      const char* name = error.cause() == Error::Cause::kArgument ? "InputError" : "FormatError";
      py::set_error(py::module_::import("pdmcore.errors").attr(name), error.what());
    }
  });
  module.attr("FORMAT_VERSION") = kFormatVersion;
  module.attr("MAX_FILE_BYTES") = limits::kFileBytes;
  module.attr("MAX_POINTS") = limits::kPoints;
  module.attr("MAX_MODES") = limits::kModes;
  module.attr("MAX_OBJECTS") = kMaxObjects;
  module.def("kind_of", [](const py::bytes& file) {
    return py::bytes(std::string(ModelFile(binding::as_bytes(file)).metadata("kind")));
  });
  module.def("instruction_sets", instruction_sets);
  module.def("instruction_set", instruction_set);
  module.def("use_instruction_set", use_instruction_set);

  binding::bind_fitting(module);
  binding::bind_tracking(module);
  binding::bind_sampling(module);
  binding::bind_kernels(module.def_submodule("kernels"));
}
