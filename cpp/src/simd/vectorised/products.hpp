// Products of byte weights and features.
#pragma once

#include "simd/kernels.hpp"
#include "simd/vectors/vector.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// In each half, the totals of that half of four vectors.
PDMCORE_INLINE Vector half_totals(const Vector (&sums)[4]) {
  return add_neighbours32(add_neighbours32(sums[0], sums[1]), add_neighbours32(sums[2], sums[3]));
}

// The sum of the two halves of `first`, and beside it that of `second`.
PDMCORE_INLINE Vector fold32(const Vector& first, const Vector& second) {
  return add32(low_high(first, second), high_low(first, second));
}

PDMCORE_INLINE void store_totals(std::int32_t* out, const Vector (&sums)[4]) {
  const Vector halves = half_totals(sums);
  store_half(out, low(fold32(halves, halves)));
}

void dot_bytes(const std::int8_t* weights, int rows, int size, const std::uint8_t* features,
               std::int32_t* out) {
  for (int row = 0; row < rows; row += 4) {
    Vector sums[4] = {};
    PDMCORE_UNROLL(4)
    for (int i = 0; i < size; i += 32, weights += 128) {
      const Vector values = load(features + i);
      for (int k = 0; k < 4; ++k) sums[k] = add_products(sums[k], values, load(weights + 32 * k));
    }
    store_totals(out + row, sums);
  }
}

void correlate(const std::int8_t* weights, int rows, int size, const std::uint8_t* map, int stride,
               int count, std::int32_t* out) {
  for (int x = 0; x < count; x += 4, map += 4 * kCellChannels) {
    Vector sums[4] = {};
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < size; i += 32) {
        const Vector window = load(weights + row * size + i);
        const std::uint8_t* at = map + row * stride + i;
        for (int k = 0; k < 4; ++k) {
          sums[k] = add_products(sums[k], load(at + k * kCellChannels), window);
        }
      }
    }
    store_totals(out + x, sums);
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
