// A model file, parsed and checked once for both the core and Python.
#include "binding.hpp"

namespace pdmcore::binding {
namespace {

// Each tensor's name, type, dimensions and a view of its bytes, which lives as long as the file.
py::list tensors(const OpenFile& self) {
  py::list all;
  const py::object owner = py::cast(&self);
  for (const auto& [name, tensor] : self.file.tensors()) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(tensor.bytes.data());
    const py::array_t<std::uint8_t> bytes(std::ssize(tensor.bytes), first, owner);
    all.append(py::make_tuple(py::bytes(name), tensor.type, tensor.dimensions, bytes));
  }
  return all;
}

}  // namespace

void bind_file(py::module_& module) {
  py::class_<OpenFile>(module, "File")
      .def(py::init([](const py::bytes& contents) {
             return OpenFile{contents, ModelFile(as_bytes(contents))};
           }),
           "contents"_a)
      .def("kind", [](const OpenFile& self) { return self.file.kind(); })
      .def(
          "metadata",
          [](const OpenFile& self, std::string_view key) {
            return py::bytes(self.file.metadata(key));
          },
          "key"_a)
      .def("tensors", tensors);
}

}  // namespace pdmcore::binding
