// Short names for what all the AVX2 kernels do.
#pragma once

#include <immintrin.h>

#include "simd/kernels.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

using Vector = __m256i;

Vector load_vector(const void* from) {
  return _mm256_loadu_si256(static_cast<const Vector*>(from));
}
void store_vector(void* to, Vector value) { _mm256_storeu_si256(static_cast<Vector*>(to), value); }
void store_half(void* to, __m128i value) { _mm_storeu_si128(static_cast<__m128i*>(to), value); }
__m128i low(Vector value) { return _mm256_castsi256_si128(value); }
__m128i high(Vector value) { return _mm256_extracti128_si256(value, 1); }

Vector load_halves(const void* first, const void* second) {
  return _mm256_loadu2_m128i(static_cast<const __m128i*>(second),
                             static_cast<const __m128i*>(first));
}

Vector add_pairs(Vector words) { return _mm256_madd_epi16(words, _mm256_set1_epi16(1)); }

// The low words of two vectors, or their high words, taken in turn.
Vector low_words(Vector even, Vector odd) {
  return _mm256_blend_epi16(even, _mm256_slli_epi32(odd, 16), 0xAA);
}
Vector high_words(Vector even, Vector odd) {
  return _mm256_blend_epi16(_mm256_srli_epi32(even, 16), odd, 0xAA);
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
