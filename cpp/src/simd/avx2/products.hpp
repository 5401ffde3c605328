// Products of byte weights and features.
#pragma once

#include "simd/avx2/vectors.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

Vector add_products(Vector sums, Vector features, Vector weights) {
#ifdef __AVX512VNNI__
  return _mm256_dpbusd_epi32(sums, features, weights);
#else
  return _mm256_add_epi32(sums, add_pairs(_mm256_maddubs_epi16(features, weights)));
#endif
}

void store_totals(std::int32_t* out, const Vector (&sums)[4]) {
  const Vector totals =
      _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
  store_half(out, _mm_add_epi32(low(totals), high(totals)));
}

void dot_bytes(const std::int8_t* weights, int rows, int size, const std::uint8_t* features,
               std::int32_t* out) {
  for (int row = 0; row < rows; row += 4) {
    Vector sums[4] = {};
#pragma GCC unroll 4
    for (int i = 0; i < size; i += 32, weights += 128) {
      const Vector values = load_vector(features + i);
      for (int k = 0; k < 4; ++k)
        sums[k] = add_products(sums[k], values, load_vector(weights + 32 * k));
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
        const Vector window = load_vector(weights + row * size + i);
        const std::uint8_t* at = map + row * stride + i;
        for (int k = 0; k < 4; ++k) {
          sums[k] = add_products(sums[k], load_vector(at + k * kCellChannels), window);
        }
      }
    }
    store_totals(out + x, sums);
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
