// The integer kernels in plain C++. Built twice: with vectorisation off ("scalar"), and with it on
// ("portable"), which gives SSE2 or NEON.
#include <algorithm>
#include <cmath>

#include "simd/kernels.hpp"
#include "simd/shared_kernels.hpp"

namespace pdmcore {
namespace {

template <int kPixels>
void reduce_by(const RowTaps& taps, const std::uint16_t* above, int count, std::uint16_t* out) {
  const RowTaps own = taps;
  for (int i = 0; i < count; ++i) {
    int sum = 2 * kPixels;
    for (int pixel = 0; pixel < kPixels; ++pixel) {
      const std::ptrdiff_t at = (i * own.factor + pixel) * own.pixel_stride;
      for (const std::ptrdiff_t byte : own.bytes) {
        sum += (own.upper[at + byte] + own.lower[at + byte] + 1) >> 1;
      }
    }
    out[i] = static_cast<std::uint16_t>(above[i] >> 8 | (sum / (4 * kPixels)) << 8);
  }
}

void reduce_row(const RowTaps& taps, const std::uint16_t* above, int count, std::uint16_t* out) {
  if (taps.factor == 1) reduce_by<1>(taps, above, count, out);
  if (taps.factor == 2) reduce_by<2>(taps, above, count, out);
  if (taps.factor >= 4) reduce_by<4>(taps, above, count, out);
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
    fx[i] = x >> 10 & 63;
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
    out[i] = static_cast<std::int16_t>((left * (64 - fx[i]) + right * fx[i]) >> 8);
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

void bin_gradients(const std::int16_t* samples, int stride, int blocks, std::uint16_t* cells) {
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

// Linear interpolation and a 1-2-1 blur in one: four weights with 16 fractional bits.
template <int kCount>
void blend(const std::uint16_t* values, int stride, int fraction, std::uint16_t* out) {
  const int weights[4] = {256 - fraction, 512 - fraction, 256 + fraction, fraction};
  std::uint16_t sums[kCount] = {};
  for (int k = 0; k < 4; ++k) {
    const auto weight = static_cast<std::uint16_t>(weights[k] * 64);
    for (int i = 0; i < kCount; ++i) {
      sums[i] += static_cast<std::uint16_t>(std::uint32_t{values[k * stride + i]} * weight >> 16);
    }
  }
  std::copy_n(sums, kCount, out);
}

// Reads kSide × kSide blurred cells, two apart, and takes the square root of each one's share.
template <int kSide>
void read_cells(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
                std::uint8_t* out) {
  constexpr int kSize = kSide * kSide * kCellChannels;
  constexpr int kRow = (2 * kSide + 2) * kCellChannels;
  constexpr float kGain = kSide == 1 ? kOrientationGain : kDescriptorGain;
  for (const CellTap* tap = taps; tap < taps + count; ++tap, out += kSize) {
    std::uint16_t values[kSize];
    for (int y = 0; y < kSide; ++y) {
      std::uint16_t row[kRow];
      blend<kRow>(cells + tap->offset + 2 * y * stride, stride, tap->fy, row);
      for (int x = 0; x < kSide; ++x) {
        blend<kCellChannels>(row + 2 * x * kCellChannels, kCellChannels, tap->fx,
                             values + (y * kSide + x) * kCellChannels);
      }
    }
    int sum = 0;
    for (const int value : values) sum += value;
    const float gain = kGain * kGain / (static_cast<float>(sum) + floor);
    for (int i = 0; i < kSize; ++i) {
      const int root = static_cast<int>(std::sqrt(static_cast<float>(values[i]) * gain));
      out[i] = static_cast<std::uint8_t>(std::min(root, kMaxFeature));
    }
  }
}

// Features never exceed 127, so they may be read as signed, which NEON multiplies best.
int dot_32(const std::int8_t* weights, const std::uint8_t* features) {
  int sum = 0;
#pragma GCC unroll 1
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

const Kernels PDMCORE_TABLE = {PDMCORE_NAME,  reduce_row,     sample_grid,   sample_points,
                               bin_gradients, read_cells<3>,  read_cells<1>, dot_bytes,
                               correlate,     blur_row,       add_rows,      dot_rows,
                               warp_mesh,     slide_profiles, mahalanobis};

}  // namespace pdmcore
