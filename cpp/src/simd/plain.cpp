// The integer kernels in plain C++, which define what the vector kernels must give.
#define PDMCORE_PLAIN

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/float_kernels.hpp"
#include "simd/plain_converting.hpp"
#include "simd/plain_convolving.hpp"
#include "simd/tinting.hpp"

namespace pdmcore {
namespace {

constexpr auto convert = convert_plainly;

template <int kPixels>
void reduce_by(Taps taps, int columns, int rows, std::uint16_t* out, int stride) {
  for (int row = 0; row < rows; ++row, out += stride) {
    for (int i = 0; i < columns; ++i) {
      int sum = 2 * kPixels;
      for (int pixel = 0; pixel < kPixels; ++pixel) {
        const std::ptrdiff_t at =
            row * taps.row_step + (i * taps.factor + pixel) * taps.pixel_stride;
        for (const std::ptrdiff_t byte : taps.bytes) {
          sum += (taps.upper[at + byte] + taps.lower[at + byte] + 1) >> 1;
        }
      }
      const int mean = sum / (4 * kPixels);
      out[i] = static_cast<std::uint16_t>((out[i] & 0xFF00) | mean);
      out[i - stride] = static_cast<std::uint16_t>((out[i - stride] & 255) | mean << 8);
    }
  }
}

void reduce(const Taps& taps, int columns, int rows, std::uint16_t* out, int stride) {
  if (taps.factor == 1) reduce_by<1>(taps, columns, rows, out, stride);
  if (taps.factor == 2) reduce_by<2>(taps, columns, rows, out, stride);
  if (taps.factor >= 4) reduce_by<4>(taps, columns, rows, out, stride);
}

// Three loops, so that the two which only compute can be vectorised.
void sample_lanes(const Plane& plane, const std::int32_t* xs, const std::int32_t* ys,
                  std::int16_t* out) {
  int offsets[kLanes];
  int fx[kLanes];
  int fy[kLanes];
  for (int i = 0; i < kLanes; ++i) {
    const int x = std::min(std::max(xs[i], 0), (plane.width - 1) << 16);
    const int y = std::min(std::max(ys[i], 0), (plane.height - 1) << 16);
    offsets[i] = (y >> 16) * plane.stride + (x >> 16);
    fx[i] = x >> 1 & 32767;
    fy[i] = y >> 10 & 63;
  }
  int lefts[kLanes];
  int rights[kLanes];
  for (int i = 0; i < kLanes; ++i) {
    lefts[i] = plane.pairs[offsets[i]];
    rights[i] = plane.pairs[offsets[i] + 1];
  }
  for (int i = 0; i < kLanes; ++i) {
    const int left = (lefts[i] & 255) * (64 - fy[i]) + (lefts[i] >> 8) * fy[i];
    const int right = (rights[i] & 255) * (64 - fy[i]) + (rights[i] >> 8) * fy[i];
    out[i] = static_cast<std::int16_t>((left + (((right - left) * fx[i] + 16384) >> 15)) >> 2);
  }
}

void sample_grid(const Plane& plane, Fixed origin, Fixed across, Fixed down, int columns, int rows,
                 std::int16_t* out, int out_stride) {
  for (int row = 0; row < rows; ++row, out += out_stride) {
    for (int column = 0; column < columns; column += kLanes) {
      std::int32_t x[kLanes];
      std::int32_t y[kLanes];
      for (int i = 0; i < kLanes; ++i) {
        x[i] = static_cast<std::int32_t>(origin.x + across.x * (column + i) + down.x * row);
        y[i] = static_cast<std::int32_t>(origin.y + across.y * (column + i) + down.y * row);
      }
      sample_lanes(plane, x, y, out + column);
    }
  }
}

std::int32_t to_fixed(float position) {
  const float above_zero = position > 0 ? position : 0;  // also turns NaN into 0
  return static_cast<std::int32_t>(std::min(above_zero, 32767.0F) * 65536);
}

void sample_points(const Plane& plane, const float* x, const float* y, int count,
                   std::int16_t* out) {
  for (int first = 0; first < count; first += kLanes) {
    std::int32_t xs[kLanes];
    std::int32_t ys[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      xs[i] = to_fixed(x[first + i]);
      ys[i] = to_fixed(y[first + i]);
    }
    sample_lanes(plane, xs, ys, out + first);
  }
}

void bin_row(const std::int16_t* samples, int stride, int blocks, std::uint16_t* cells) {
  for (int block = 0; block < blocks; ++block, samples += 16) {
    std::int16_t sums[kCellChannels][16] = {};
    for (int row = 1; row <= 2; ++row) {
      const std::int16_t* centre = samples + row * stride + 1;
      for (int i = 0; i < 16; ++i) {
        const int gx = centre[i + 1] - centre[i - 1];
        const int gy = centre[i + stride] - centre[i - stride];
        const int along[4] = {gx, ((gx + gy) * kDiagonal + 16384) >> 15, gy,
                              ((gy - gx) * kDiagonal + 16384) >> 15};
        for (int k = 0; k < 4; ++k) {
          sums[k][i] = static_cast<std::int16_t>(sums[k][i] + std::max(along[k], 0));
          sums[k + 4][i] = static_cast<std::int16_t>(sums[k + 4][i] + std::max(-along[k], 0));
        }
      }
    }
    for (int i = 0; i < 16; i += 2) {
      for (const auto& sum : sums) *cells++ = static_cast<std::uint16_t>(sum[i] + sum[i + 1]);
    }
  }
}

void bin_gradients(const std::int16_t* samples, int stride, int blocks, int rows,
                   std::uint16_t* cells, int cell_stride) {
  for (int row = 0; row < rows; ++row)
    bin_row(samples + 2 * row * stride, stride, blocks, cells + row * cell_stride);
}

int mean_of(int a, int b) { return (a + b + 1) >> 1; }

void blur_cells(const std::uint16_t* __restrict cells, int stride, int blocks,
                std::uint16_t* __restrict out) {
  const auto column = [&](int i) {
    return mean_of(mean_of(cells[i], cells[i + 2 * stride]), cells[i + stride]);
  };
  for (int row = 0; row < kBlurredSide; ++row) {
    for (int i = row * stride; i < row * stride + blocks * kBlurredSide * kCellChannels; ++i) {
      out[i] = static_cast<std::uint16_t>(
          mean_of(mean_of(column(i), column(i + 2 * kCellChannels)), column(i + kCellChannels)));
    }
  }
}

// Reads kSide × kSide cells, two apart, bilinearly, and returns their sum.
template <int kSide>
int read_cells(const std::uint16_t* cells, int stride, const CellTap& tap, std::uint16_t* values) {
  const auto times = [](std::uint16_t a, std::uint16_t b) {
    return static_cast<std::uint16_t>(std::uint32_t{a} * b >> 16);
  };
  const auto right = static_cast<std::uint16_t>(tap.x << 8);
  const auto left = static_cast<std::uint16_t>(~right);
  const auto down = static_cast<std::uint16_t>(tap.y << 8);
  const std::uint16_t lower[2] = {times(left, down), times(right, down)};
  const std::uint16_t upper[2] = {static_cast<std::uint16_t>(left - lower[0]),
                                  static_cast<std::uint16_t>(right - lower[1])};
  cells += tap.y / 256 * stride + tap.x / 256 * kCellChannels;
  std::uint16_t* out = values;
  for (int cell = 0; cell < kSide * kSide; ++cell, out += kCellChannels) {
    const std::uint16_t* top = cells + 2 * (cell / kSide * stride + cell % kSide * kCellChannels);
    std::uint16_t sums[kCellChannels] = {};
    for (int k = 0; k < 2; ++k, top += kCellChannels) {
      PDMCORE_UNROLL(1)
      for (int i = 0; i < kCellChannels; ++i)
        sums[i] += times(top[i], upper[k]) + times(top[i + stride], lower[k]);
    }
    std::copy_n(sums, kCellChannels, out);
  }
  return std::accumulate(values, out, 0);
}

// What turns a descriptor's values into shares, with 16 fractional bits.
std::uint16_t share_gain(int sum, float floor) {
  const float gain = kWholeShare * 65536 / (static_cast<float>(sum) + floor);
  return static_cast<std::uint16_t>(gain < 65535 ? gain : 65535);
}

void describe(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
              std::uint8_t* out) {
  for (const CellTap* tap = taps; tap < taps + count; ++tap, out += kDescriptorSize) {
    std::uint16_t values[kDescriptorSize];
    const std::uint32_t gain = share_gain(read_cells<3>(cells, stride, *tap, values), floor);
    for (int i = 0; i < kDescriptorSize; ++i) {
      const int share = std::min(static_cast<int>(values[i] * gain >> 16), 255);
      const int middle = mean_of(share, kFirstKnee);
      out[i] = static_cast<std::uint8_t>(
          std::min(std::min(2 * share, middle), mean_of(middle, kSecondKnee)));
    }
  }
}

void orient(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
            std::uint8_t* out) {
  for (const CellTap* tap = taps; tap < taps + count; ++tap, out += kCellChannels) {
    std::uint16_t values[kCellChannels];
    const int sum = read_cells<1>(cells, stride, *tap, values);
    const float gain = kOrientationGain * kOrientationGain / (static_cast<float>(sum) + floor);
    for (int i = 0; i < kCellChannels; ++i) {
      const int root = static_cast<int>(std::sqrt(static_cast<float>(values[i]) * gain));
      out[i] = static_cast<std::uint8_t>(std::min(root, kMaxFeature));
    }
  }
}

// Features never exceed 127, so they may be read as signed, which NEON multiplies best.
int dot_32(const std::int8_t* weights, const std::uint8_t* features) {
  int sum = 0;
  PDMCORE_UNROLL(1)
  for (int i = 0; i < 32; ++i) sum += weights[i] * static_cast<std::int8_t>(features[i]);
  return sum;
}

void dot_bytes(const std::int8_t* weights, int rows, int size, const std::uint8_t* features,
               std::int32_t* out) {
  for (int row = 0; row < rows; row += 4) {
    std::int32_t sums[4] = {};
    for (int i = 0; i < size; i += 32) {
      for (std::int32_t& sum : sums) {
        sum += dot_32(weights, features + i);
        weights += 32;
      }
    }
    std::copy_n(sums, 4, out + row);
  }
}

void correlate(const std::int8_t* weights, int rows, int size, const std::uint8_t* map, int stride,
               int count, std::int32_t* out) {
  for (int x = 0; x < count; ++x, map += kCellChannels) {
    std::int32_t sum = 0;
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < size; i += 32)
        sum += dot_32(weights + row * size + i, map + row * stride + i);
    }
    out[x] = sum;
  }
}

}  // namespace
}  // namespace pdmcore

// Last, as it names them all.
#include "simd/table.hpp"
