// The kernels one by one, on the active instruction set, for the tests and the benchmarks.
// They write into arrays that the caller has sized as simd/kernels.hpp says, and check nothing.
#include "simd/kernels.hpp"

#include "binding.hpp"

namespace pdmcore::binding {
namespace {

template <typename T>
T* raw(const py::array& array) {
  return static_cast<T*>(const_cast<void*>(array.data()));
}

int count(const py::array& array, int axis) { return static_cast<int>(array.shape(axis)); }

// The last column is padding.
Plane as_plane(const py::array& pairs) {
  return {raw<std::uint16_t>(pairs), count(pairs, 1), count(pairs, 1) - 1, count(pairs, 0)};
}

MatrixView as_matrix(const py::array& values) {
  return {raw<float>(values), count(values, 0), count(values, 1)};
}

using In = const py::array&;
using Pair = std::array<std::uint32_t, 2>;

void bind_image_kernels(py::module_& module) {
  module.def("convert", [](In values, double black, double white, In out) {
    active_kernels().convert({{depth_of(values), black, white},
                              raw<std::uint8_t>(values),
                              values.strides(0),
                              count(out, 1),
                              count(out, 0),
                              raw<std::uint8_t>(out),
                              count(out, 1)});
  });
  // The first row of `out` is the spare one. It works in bands, as the pyramid does.
  module.def("reduce",
             [](In image, int factor, int below, std::array<std::ptrdiff_t, 4> bytes, In out) {
               constexpr int kBand = 8;
               const std::ptrdiff_t row_step = factor * image.strides(0);
               const int columns = count(out, 1);
               for (int row = 0, rows = count(out, 0) - 1; row < rows; row += kBand) {
                 const std::uint8_t* upper = raw<std::uint8_t>(image) + row * row_step;
                 const Taps taps{upper,
                                 upper + below * image.strides(0),
                                 row_step,
                                 image.strides(1),
                                 {bytes[0], bytes[1], bytes[2], bytes[3]},
                                 factor};
                 active_kernels().reduce(taps, columns, std::min(kBand, rows - row),
                                         raw<std::uint16_t>(out) + (row + 1) * columns, columns);
               }
             });
  module.def("sample_grid", [](In pairs, Pair origin, Pair across, Pair down, In out) {
    active_kernels().sample_grid(as_plane(pairs), {origin[0], origin[1]}, {across[0], across[1]},
                                 {down[0], down[1]}, count(out, 1), count(out, 0),
                                 raw<std::int16_t>(out), count(out, 1));
  });
  module.def("sample_points", [](In pairs, In x, In y, In out) {
    active_kernels().sample_points(as_plane(pairs), raw<float>(x), raw<float>(y), count(out, 0),
                                   raw<std::int16_t>(out));
  });
  module.def("bin_gradients", [](In samples, In cells) {
    active_kernels().bin_gradients(raw<std::int16_t>(samples), count(samples, 1),
                                   count(cells, 1) / 8, count(cells, 0), raw<std::uint16_t>(cells),
                                   count(cells, 1) * kCellChannels);
  });
  module.def("blur_cells", [](In cells, In out) {
    const int stride = count(cells, 1) * kCellChannels;
    for (int row = 0; row < count(out, 0); row += kBlurredSide) {
      active_kernels().blur_cells(raw<std::uint16_t>(cells) + row * stride, stride,
                                  count(out, 1) / kBlurredSide,
                                  raw<std::uint16_t>(out) + row * stride);
    }
  });
  module.def("read_cells", [](In cells, In taps, float floor, In out) {
    const Kernels& kernels = active_kernels();
    (count(out, 1) == kDescriptorSize ? kernels.describe : kernels.orient)(
        raw<std::uint16_t>(cells), count(cells, 1) * kCellChannels, raw<CellTap>(taps),
        count(out, 0), floor, raw<std::uint8_t>(out));
  });
  module.def("warp_mesh", [](In corners, In ends, In places, In points, In turn, In out) {
    const float* u = raw<float>(places);
    const int next = count(places, 1);
    const Mesh mesh{raw<std::int32_t>(corners),
                    raw<std::int32_t>(ends),
                    count(ends, 0),
                    u,
                    u + next,
                    u + 2 * next,
                    u + 3 * next};
    active_kernels().warp_mesh(mesh, raw<float>(points), raw<float>(turn), raw<float>(out),
                               raw<float>(out) + count(out, 1));
  });
  module.def("slide_profiles", [](In samples, int length, float floor, In out) {
    active_kernels().slide_profiles(raw<std::int16_t>(samples), count(samples, 1),
                                    count(samples, 0), length, floor, raw<float>(out));
  });
}

void bind_products(py::module_& module) {
  module.def("dot_bytes", [](In weights, In features, In out) {
    active_kernels().dot_bytes(raw<std::int8_t>(weights), count(out, 0), count(features, 0),
                               raw<std::uint8_t>(features), raw<std::int32_t>(out));
  });
  module.def("correlate", [](In weights, In map, In out) {
    active_kernels().correlate(raw<std::int8_t>(weights), count(weights, 0), count(weights, 1),
                               raw<std::uint8_t>(map), count(map, 1), count(out, 0),
                               raw<std::int32_t>(out));
  });
  // A 3×3 layer that keeps its size. `input` has a border of one pixel.
  module.def("convolve", [](In input, In weights, In scales, In offsets, In out) {
    const int pixel = count(input, 2);
    const int row = count(input, 1) * pixel;
    active_kernels().convolve({.input = raw<std::uint8_t>(input),
                               .input_stride = row,
                               .window_rows = 3,
                               .window_bytes = 3 * pixel,
                               .step_across = pixel,
                               .step_down = row,
                               .weights = raw<std::int8_t>(weights),
                               .scales = raw<float>(scales),
                               .offsets = raw<float>(offsets),
                               .channels = count(out, 2),
                               .side = count(out, 0),
                               .output_stride = count(out, 1) * count(out, 2),
                               .bytes = raw<std::uint8_t>(out),
                               .floats = nullptr,
                               .first_row = 0,
                               .end_row = count(out, 0),
                               .first_channel = 0,
                               .end_channel = count(out, 2)});
  });
  module.def("add_rows", [](In matrix, In weights, In out) {
    active_kernels().add_rows(as_matrix(matrix), count(out, 0), raw<float>(weights),
                              raw<float>(out));
  });
  module.def("dot_rows", [](In matrix, In vector, In out) {
    active_kernels().dot_rows(as_matrix(matrix), raw<float>(vector), raw<float>(out));
  });
  module.def("solve_product", [](In left, In right, In diagonal, In work, In terms) {
    active_kernels().solve_product({raw<float>(left), count(terms, 0), count(left, 1)},
                                   as_matrix(right), raw<float>(diagonal), raw<float>(work),
                                   raw<float>(terms));
  });
  module.def("mahalanobis", [](In profiles, In mean, In whitening, In costs) {
    active_kernels().mahalanobis(raw<float>(profiles), count(mean, 0), raw<float>(mean),
                                 raw<float>(whitening), raw<float>(costs));
  });
}

}  // namespace

void bind_kernels(py::module_ module) {
  bind_image_kernels(module);
  bind_products(module);
}

}  // namespace pdmcore::binding
