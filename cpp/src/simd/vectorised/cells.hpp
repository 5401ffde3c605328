// Gradient cells: binning the samples' gradients by direction, and blurring the result.
#pragma once

#include "simd/kernels.hpp"
#include "simd/vectors/vector.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// Adds neighbouring samples, leaving each cell's sums of two channels side by side.
PDMCORE_INLINE Vector pair_up(const Vector& even, const Vector& odd) {
  return add16(zip_even16(even, odd), zip_odd16(even, odd));
}

// Eight cells. A direction's strength is the gradient along it, where that is positive. The
// opposite direction's is what remains when the whole gradient is taken from that.
PDMCORE_INLINE void bin_block(const std::int16_t* samples, int stride, std::uint16_t* cells) {
  const Vector diagonal = splat16(kDiagonal);
  Vector forward[4] = {};
  Vector net[4] = {};
  PDMCORE_UNROLL(2)
  for (int row = 1; row <= 2; ++row) {
    const std::int16_t* centre = samples + row * stride + 1;
    const Vector gx = subtract16(load(centre + 1), load(centre - 1));
    const Vector gy = subtract16(load(centre + stride), load(centre - stride));
    const Vector along[4] = {gx, multiply_fraction16(add16(gx, gy), diagonal), gy,
                             multiply_fraction16(subtract16(gy, gx), diagonal)};
    PDMCORE_UNROLL(4)
    for (int k = 0; k < 4; ++k) {
      forward[k] = add16(forward[k], max16(along[k], zeros()));
      net[k] = add16(net[k], along[k]);
    }
  }
  const Vector c01 = pair_up(forward[0], forward[1]);
  const Vector c23 = pair_up(forward[2], forward[3]);
  const Vector c45 = subtract16(c01, pair_up(net[0], net[1]));
  const Vector c67 = subtract16(c23, pair_up(net[2], net[3]));
  const auto put = [&](int cell, const Vector& front, const Vector& back) {
    const Vector even = zip_first64(front, back);
    const Vector odd = zip_last64(front, back);
    store(cells + cell * kCellChannels, low_low(even, odd));
    store(cells + (cell + 4) * kCellChannels, high_high(even, odd));
  };
  put(0, zip_first32(c01, c23), zip_first32(c45, c67));
  put(2, zip_last32(c01, c23), zip_last32(c45, c67));
}

PDMCORE_FLATTEN void bin_gradients(const std::int16_t* samples, int stride, int blocks, int rows,
                                   std::uint16_t* cells, int cell_stride) {
  // The rows are the inner loop, as their number seldom changes from call to call.
  for (int block = 0; block < blocks; ++block, samples += 16, cells += 8 * kCellChannels) {
    for (int row = 0; row < rows; ++row) {
      bin_block(samples + 2 * row * stride, stride, cells + row * cell_stride);
    }
  }
}

PDMCORE_FLATTEN void blur_cells(const std::uint16_t* cells, int stride, int blocks,
                                std::uint16_t* out) {
  using Columns = Vector[kBlurredSide];
  const auto blur = [](const Vector& before, const Vector& middle, const Vector& after) {
    return mean16(mean16(before, after), middle);
  };
  // Two columns of cells, blurred downwards.
  const auto read = [&](const std::uint16_t* top, Columns& columns) {
    Vector rows[kBlurredSide + 2];
    for (int r = 0; r < kBlurredSide + 2; ++r) rows[r] = load(top + r * std::ptrdiff_t{stride});
    for (int r = 0; r < kBlurredSide; ++r) columns[r] = blur(rows[r], rows[r + 1], rows[r + 2]);
  };
  const auto write = [&](int at, const Columns& left, const Columns& right) {
    for (int r = 0; r < kBlurredSide; ++r) {
      store(out + at + r * std::ptrdiff_t{stride},
            blur(left[r], high_low(left[r], right[r]), right[r]));
    }
  };
  Columns even;
  Columns odd;
  read(cells, even);
  for (int block = 0; block < blocks; ++block, cells += 32, out += 32) {
    read(cells + 16, odd);
    write(0, even, odd);
    read(cells + 32, even);
    write(16, odd, even);
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
