// Every table of kernels against the scalar one: bit for bit on integers, and closely on floats.
// It needs no files, so it runs as it is under an emulator and in WebAssembly.
#include <cstring>
#include <limits>
#include <random>

#include "fixtures.hpp"
#include "simd/processor.hpp"

using namespace pdmcore;

namespace {

// Gives the same numbers with every standard library.
class Random {
 public:
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }

  /// One value in four is an extreme, as that is where sums overflow.
  template <typename T>
  std::vector<T> integers(int count, int low, int high) {
    std::vector<T> values(count);
    for (T& value : values) {
      const int kind = between(0, 7);
      value = static_cast<T>(kind == 0 ? low : kind == 1 ? high : between(low, high));
    }
    return values;
  }

  std::vector<float> floats(int count, float low, float high) {
    std::vector<float> values(count);
    for (float& value : values) {
      value = low + (high - low) * static_cast<float>(between(0, 99999)) / 99999;
    }
    return values;
  }

 private:
  std::mt19937 engine_{1};  // NOLINT(bugprone-random-generator-seed): the cases must repeat
};

// `run(kernels, out)` writes into a copy of `start`.
template <typename T, typename Run>
void compare(const char* kernel, const std::vector<T>& start, Run run, double tolerance = 0) {
  std::vector<T> expected = start;
  run(kScalarKernels, expected.data());
  CHECK(expected != start);
  for (const Kernels* table : runnable_tables()) {
    std::vector<T> out = start;
    run(*table, out.data());
    const bool same = std::ranges::equal(out, expected, [&](T a, T b) {
      return std::abs(static_cast<double>(a) - static_cast<double>(b)) <= tolerance;
    });
    if (!same) std::fprintf(stderr, "%s differs in the %s table\n", kernel, table->name);
    CHECK(same);
  }
}

template <typename T>
void convert(Depth depth, const std::vector<T>& values, double black, double white) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
  for (const int count : {7, 32, 333}) {
    compare("convert", std::vector<std::uint8_t>(3 * 334, 1), [&](auto& kernels, auto* out) {
      kernels.convert({{depth, black, white}, bytes, 333 * sizeof(T), count, 3, out, 334});
    });
  }
}

void convert(Random& random) {
  convert(Depth::kUint16, random.integers<std::uint16_t>(999, 0, 65535), 0, 65535);
  convert(Depth::kUint16, random.integers<std::uint16_t>(999, 0, 5000), 900, 4095);
  convert(Depth::kUint16, random.integers<std::uint16_t>(999, 0, 65535), 3, 514);
  convert(Depth::kUint16, random.integers<std::uint16_t>(999, 0, 300), 0, 255);
  convert(Depth::kInt16, random.integers<std::int16_t>(999, -32768, 32767), -9000, 20000);
  std::vector<float> floats = random.floats(999, -0.2F, 1.2F);
  floats[1] = std::numeric_limits<float>::quiet_NaN();
  floats[2] = std::numeric_limits<float>::infinity();
  floats[3] = -floats[2];
  floats[4] = 1e30F;
  convert(Depth::kFloat32, floats, 0, 1);
  convert(Depth::kFloat64, std::vector<double>(floats.begin(), floats.end()), 0.1, 0.9);
}

void reduce(Random& random) {
  constexpr int kColumns = 37;
  constexpr int kRows = 3;
  for (const int factor : {1, 2, 4, 8, 16}) {
    for (const int size : {1, 2, 3, 4}) {
      const int row = (kColumns + 16) * factor * size;
      const auto image = random.integers<std::uint8_t>(row * kRows * factor, 0, 255);
      const int green = size < 3 ? 0 : 1;
      for (const int below : {0, factor / 2}) {
        const Taps taps{image.data(), image.data() + below * row,   factor * row,
                        size,         {0, green, green, 2 * green}, factor};
        compare("reduce", random.integers<std::uint16_t>(kColumns * (kRows + 1), 0, 65535),
                [&](auto& kernels, auto* out) {
                  kernels.reduce(taps, kColumns, kRows, out + kColumns, kColumns);
                });
      }
    }
  }
}

void sample(Random& random) {
  const auto pairs = random.integers<std::uint16_t>(200 * 190, 0, 65535);
  const Plane plane{pairs.data(), 200, 199, 190};
  const auto fixed = [&](int low, int high) {
    return static_cast<std::uint32_t>(random.between(low * 65536, high * 65536));
  };
  for (int trial = 0; trial < 40; ++trial) {
    const int columns = trial < 4 ? 144 : kLanes * (1 + trial % 5);
    const Fixed origin{fixed(-10, 210), fixed(-10, 200)};
    // Some grids lie along the plane's rows, as those of an upright object do.
    const Fixed across{fixed(-2, 2), trial % 3 == 0 ? 0 : fixed(-2, 2)};
    const Fixed down{0 - across.y, across.x};
    compare("sample_grid", std::vector<std::int16_t>(columns * 6), [&](auto& kernels, auto* out) {
      kernels.sample_grid(plane, origin, across, down, columns, 6, out, columns);
      out[0] |= 0x4000;  // so that a grid that lies wholly on black is still seen to have run
    });
  }
  std::vector<float> x = random.floats(320, -9, 209);
  const std::vector<float> y = random.floats(320, -9, 199);
  x[0] = std::numeric_limits<float>::quiet_NaN();
  x[1] = std::numeric_limits<float>::infinity();
  x[2] = -x[1];
  compare("sample_points", std::vector<std::int16_t>(320), [&](auto& kernels, auto* out) {
    kernels.sample_points(plane, x.data(), y.data(), 320, out);
  });
}

void cells(Random& random) {
  constexpr int kSide = 24;
  constexpr int kStride = kSide * kCellChannels;
  const auto samples = random.integers<std::int16_t>(50 * 50, 0, 4080);
  std::vector<std::uint16_t> cells(kSide * kStride);
  compare("bin_gradients", cells, [&](auto& kernels, auto* out) {
    kernels.bin_gradients(samples.data(), 50, kSide / 8, kSide, out, kStride);
  });
  kScalarKernels.bin_gradients(samples.data(), 50, kSide / 8, kSide, cells.data(), kStride);
  compare("blur_cells", std::vector<std::uint16_t>(kBlurredSide * kStride),
          [&](auto& kernels, auto* out) { kernels.blur_cells(cells.data(), kStride, 5, out); });

  std::vector<CellTap> taps(21);
  const auto position = [&] { return static_cast<std::uint16_t>(random.between(0, 17 * 256)); };
  for (CellTap& tap : taps) tap = {position(), position()};
  for (const int dimming : {1, 1000}) {
    for (std::uint16_t& value : cells) value = static_cast<std::uint16_t>(value / dimming);
    compare("describe", std::vector<std::uint8_t>(22 * kDescriptorSize),
            [&](auto& kernels, auto* out) {
              kernels.describe(cells.data(), kStride, taps.data(), 21, 300, out);
            });
    compare("orient", std::vector<std::uint8_t>(22 * kCellChannels), [&](auto& kernels, auto* out) {
      kernels.orient(cells.data(), kStride, taps.data(), 21, 3, out);
    });
  }
}

void products(Random& random) {
  const auto weights = random.integers<std::int8_t>(12 * 416, -128, 127);
  const auto features = random.integers<std::uint8_t>(5 * 416, 0, kMaxFeature);
  compare("dot_bytes", std::vector<std::int32_t>(12), [&](auto& kernels, auto* out) {
    kernels.dot_bytes(weights.data(), 12, 416, features.data(), out);
  });
  compare("correlate", std::vector<std::int32_t>(20), [&](auto& kernels, auto* out) {
    kernels.correlate(weights.data(), 5, 96, features.data(), 416, 20, out);
  });
}

void convolve(Random& random) {
  constexpr int kSide = 6;
  constexpr int kInputs = 8;
  constexpr int kStride = 16 * kInputs;
  const auto input = random.integers<std::uint8_t>(16 * kStride, 0, kMaxFeature);
  for (int channels = kLanes; channels <= 7 * kLanes; channels += kLanes) {
    const int window = random.between(1, 4);
    const int step = random.between(1, 2);
    const auto weights =
        random.integers<std::int8_t>(window * window * kInputs * channels, -128, 127);
    const auto scales = random.floats(channels, 0, 0.004F);
    const auto offsets = random.floats(channels, -20, 90);
    const auto layer = [&](std::uint8_t* bytes, float* floats) {
      return Convolution{.input = input.data(),
                         .input_stride = kStride,
                         .window_rows = window,
                         .window_bytes = window * kInputs,
                         .step_across = step * kInputs,
                         .step_down = step * kStride,
                         .weights = weights.data(),
                         .scales = scales.data(),
                         .offsets = offsets.data(),
                         .channels = channels,
                         .side = kSide,
                         .output_stride = kSide * channels,
                         .bytes = bytes,
                         .floats = floats,
                         .first_row = 0,
                         .end_row = kSide,
                         .first_channel = 0,
                         .end_channel = channels};
    };
    const int size = kSide * kSide * channels;
    compare("convolve", std::vector<std::uint8_t>(size),
            [&](auto& kernels, auto* out) { kernels.convolve(layer(out, nullptr)); });
    compare("convolve", std::vector<float>(size),
            [&](auto& kernels, auto* out) { kernels.convolve(layer(nullptr, out)); });
  }
}

void float_kernels(Random& random) {
  constexpr double kRounding = 1e-3;
  constexpr int kColumns = 136;
  const auto values = random.floats(24 * kColumns, -1, 1);
  const auto weights = random.floats(kColumns, 0.5F, 1);
  const MatrixView matrix{values.data(), 23, kColumns};
  const auto close = [&](const char* kernel, int size, auto run) {
    compare(kernel, std::vector<float>(size, 1), run, kRounding);
  };
  for (int columns = kLanes; columns <= kColumns; columns += kLanes) {
    close("add_rows", kColumns, [&](auto& kernels, auto* out) {
      kernels.add_rows(matrix, columns, weights.data(), out);
    });
  }
  close("dot_rows", 23,
        [&](auto& kernels, auto* out) { kernels.dot_rows(matrix, weights.data(), out); });

  std::vector<float> transposed(kColumns * 24);
  for (int i = 0; i < 24 * kColumns; ++i) transposed[i % kColumns * 24 + i / kColumns] = values[i];
  close("solve_product", 23, [&](auto& kernels, auto* out) {
    std::vector<float> work(24 * 24);
    kernels.solve_product(matrix, {transposed.data(), kColumns, 24}, weights.data(), work.data(),
                          out);
  });

  const std::int32_t corners[] = {0, 1, 2, 2, 3, 1};
  const std::int32_t ends[] = {11, 27};
  const Mesh mesh{corners, ends, 2, &values[0], &values[40], &values[80], &values[120]};
  close("warp_mesh", 80, [&](auto& kernels, auto* out) {
    kernels.warp_mesh(mesh, &values[200], weights.data(), out, out + 40);
  });

  const auto samples = random.integers<std::int16_t>(3 * 24, 0, 4080);
  close("slide_profiles", 33 * kLanes, [&](auto& kernels, auto* out) {
    kernels.slide_profiles(samples.data(), 24, 3, 11, 50, out);
  });
  close("mahalanobis", kLanes, [&](auto& kernels, auto* out) {
    std::vector<float> profiles = values;
    kernels.mahalanobis(profiles.data(), 11, weights.data(), &values[500], out);
  });
}

}  // namespace

int main() {
  Random random;
  convert(random);
  reduce(random);
  sample(random);
  cells(random);
  products(random);
  convolve(random);
  float_kernels(random);
  std::printf("equal on");
  for (const Kernels* table : runnable_tables()) std::printf(" %s", table->name);
  std::printf("\n");
}
