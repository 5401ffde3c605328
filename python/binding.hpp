// What the parts of the extension share: conversions between NumPy's arrays and the core's types.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "base/require.hpp"
#include "image/deep.hpp"
#include "model_file/model_file.hpp"
#include "pdmcore/pdmcore.hpp"

namespace pdmcore::binding {

namespace py = pybind11;
using namespace py::literals;

template <typename T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Floats = Array<float>;
using Sides = std::array<float, 4>;
using Pins = std::vector<std::tuple<int, float, float>>;

/// Views an array of any strides in place. `rgb` says that red comes first.
inline ImageView view_array(const py::array& image, bool rgb, const ValueRange& range) {
  const py::ssize_t channels = image.ndim() == 3 ? image.shape(2) : 1;
  if (image.itemsize() != size_of(range.depth) || image.ndim() < 2 || image.ndim() > 3 ||
      image.size() == 0 || (channels != 1 && channels != 3 && channels != 4)) {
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
          rgb ? 0 : 2 * next,
          range};
}

/// The depth of an array of one of the types that `is_read_in_place` accepts in images/depth.py.
inline Depth depth_of(const py::array& image) {
  const char type = image.dtype().char_();
  if (type == 'H') return Depth::kUint16;
  if (type == 'h') return Depth::kInt16;
  return type == 'f' ? Depth::kFloat32 : Depth::kFloat64;
}

/// Views a pdmcore.images.Yuv.
ImageView view_yuv(const py::handle& image);

/// Views an array of bytes; a tuple of a deep array, its black and its white; or a Yuv.
inline ImageView as_view(const py::handle& image, bool rgb) {
  if (!py::isinstance<py::array>(image) && py::hasattr(image, "full_range")) return view_yuv(image);
  const auto array = [](const py::handle& values) {
    require(py::isinstance<py::array>(values), "an image must be a NumPy array");
    return py::reinterpret_borrow<py::array>(values);
  };
  if (!py::isinstance<py::tuple>(image)) return view_array(array(image), rgb, {});
  const auto [values, black, white] = image.cast<std::tuple<py::handle, double, double>>();
  return view_array(array(values), rgb, {depth_of(array(values)), black, white});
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

/// A packed fit begins with these values: status, confidence, and the pose's a, b, x, y and
/// mirroring.
inline constexpr int kFitHead = 7;

/// A fit as one array, which is much cheaper to hand over than many: the head, then the points,
/// their uncertainty, their visibility, the parameters, the depth, the attributes, and `extra`
/// points.
py::array_t<double> pack(const Fit& fit, std::span<const Point> extra = {});

/// Receives the step times of this thread's last fit, find or frame. It is empty, so that nothing
/// is timed, except while pdmcore.timing watches.
inline thread_local std::vector<Seconds> watched_times;

/// The classes of pdmcore.errors that the extension raises.
enum class ErrorClass { kInput, kFormat, kBusy };
[[noreturn]] void raise(ErrorClass which, const char* message);

/// A checked model file, with the bytes that it views.
struct OpenFile {
  py::bytes contents;
  ModelFile file;
};

/// A model, with Fitters to lend to whichever threads call it. The GIL guards the list.
struct SharedModel {
  Model model;
  std::vector<Fitter> idle;
};

void bind_errors(py::module_& module);
void bind_file(py::module_& module);
void bind_pixel_statistics(py::module_& module);
void bind_fitting(py::module_& module);
void bind_tracking(py::module_& module);
void bind_sampling(py::module_& module);
void bind_observing(py::module_& module);
void bind_warping(py::module_& module);
void bind_network(py::module_& module);
void bind_head_pose(py::module_& module);
void bind_yuv(py::module_& module);
void bind_kernels(py::module_ module);

}  // namespace pdmcore::binding
