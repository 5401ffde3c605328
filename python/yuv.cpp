// The core's view of a pdmcore.images.Yuv, and its colours.
#include "binding.hpp"
#include "image/colours.hpp"

namespace pdmcore::binding {
namespace {

ImageView view_plane(const py::handle& image, const char* name) {
  const py::object plane = image.attr(name);
  require(py::isinstance<py::array>(plane), "a plane of a YUV frame must be a NumPy array");
  return view_array(py::reinterpret_borrow<py::array>(plane), false, {});
}

Array<std::uint8_t> yuv_to_bgr(const py::handle& yuv) {
  const ImageView image = view_yuv(yuv);
  const YuvColours colours(image);
  Array<std::uint8_t> pixels({image.height, image.width, 3});
  std::uint8_t* out = pixels.mutable_data();
  for (int y = 0; y < image.height; ++y) {
    const std::uint8_t* luma = image.pixels + y * image.row_stride;
    for (int x = 0; x < image.width; ++x) {
      out = std::ranges::copy(colours.at(x, y, luma[x * image.pixel_stride]), out).out;
    }
  }
  return pixels;
}

}  // namespace

ImageView view_yuv(const py::handle& image) {
  ImageView luma = view_plane(image, "y");
  const ImageView u = view_plane(image, "u");
  const ImageView v = view_plane(image, "v");
  const int rows = u.height < luma.height ? 2 : 1;
  require(2 * u.width >= luma.width && rows * u.height >= luma.height && v.width == u.width &&
              v.height == u.height && v.row_stride == u.row_stride &&
              v.pixel_stride == u.pixel_stride,
          "the planes of a YUV frame do not suit each other");
  const bool is_709 = image.attr("matrix").cast<std::string_view>() == "bt709";
  luma.chroma = {.u = u.pixels,
                 .v = v.pixels,
                 .row_stride = u.row_stride,
                 .pixel_stride = u.pixel_stride,
                 .rows = rows,
                 .matrix = is_709 ? YuvMatrix::kBt709 : YuvMatrix::kBt601,
                 .full_range = image.attr("full_range").cast<bool>()};
  return luma;
}

void bind_yuv(py::module_& module) { module.def("yuv_to_bgr", yuv_to_bgr); }

}  // namespace pdmcore::binding
