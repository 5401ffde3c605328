// What the parts of the extension share: conversions between NumPy's arrays and the core's types.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "pdmcore/pdmcore.hpp"
#include "require.hpp"

namespace pdmcore::binding {

namespace py = pybind11;

template <typename T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Floats = Array<float>;
using Sides = std::array<float, 4>;
using Pins = std::vector<std::tuple<int, float, float>>;

/// Views an 8-bit array of any strides in place. `rgb` says that red comes first.
inline ImageView as_view(const py::array& image, bool rgb) {
  const py::ssize_t channels = image.ndim() == 3 ? image.shape(2) : 1;
  if (image.itemsize() != 1 || image.ndim() < 2 || image.ndim() > 3 || image.size() == 0 ||
      (channels != 1 && channels != 3 && channels != 4)) {
    reject(
        "an image must be (height, width) or (height, width, 1, 3 or 4), and not empty; "
        "this one has the shape " +
        std::string(py::str(image.attr("shape"))));
  }
  const auto side = [&](int axis) {
    return static_cast<int>(std::min<py::ssize_t>(image.shape(axis), kMaxImageSide + 1));
  };
  const std::ptrdiff_t next = channels == 1 ? 0 : image.strides(2);
  return {static_cast<const std::uint8_t*>(image.data()),
          side(1),
          side(0),
          image.strides(0),
          image.strides(1),
          rgb ? 2 * next : 0,
          next,
          rgb ? 0 : 2 * next};
}

inline Box as_box(const Sides& sides) { return {sides[0], sides[1], sides[2], sides[3]}; }

inline std::vector<Box> as_boxes(const std::vector<Sides>& all) {
  std::vector<Box> boxes(all.size());
  std::ranges::transform(all, boxes.begin(), as_box);
  return boxes;
}

inline std::vector<Pin> as_pins(const Pins& given) {
  std::vector<Pin> pins;
  pins.reserve(given.size());
  for (const auto& [index, x, y] : given) pins.push_back({index, {x, y}});
  return pins;
}

inline std::span<const Point> as_points(const Floats& points) {
  return {reinterpret_cast<const Point*>(points.data()),
          static_cast<std::size_t>(points.size() / 2)};
}

inline std::optional<Seconds> as_seconds(std::optional<double> seconds) {
  return seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
}

inline std::span<const std::byte> as_bytes(const py::bytes& file) {
  const std::string_view text = file;
  return std::as_bytes(std::span(text));
}

/// A fit as one array, which is much cheaper to hand over than many: status, confidence, the pose's
/// a, b, x, y and mirroring, then the points, their uncertainty, the parameters, and `extra`
/// points.
py::array_t<double> pack(const Fit& fit, std::span<const Point> extra = {});

/// A model, with Fitters to lend to whichever threads call it. The GIL guards the list.
struct SharedModel {
  Model model;
  std::vector<Fitter> idle;
};

void bind_fitting(py::module_& module);
void bind_tracking(py::module_& module);
void bind_sampling(py::module_& module);
void bind_kernels(py::module_ module);

}  // namespace pdmcore::binding
