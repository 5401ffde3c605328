// A Vector as one AVX2 register, and the operations that cross between its halves.
// The comments here hold for paired.hpp too.
#pragma once

#include "simd/vectors/x86.hpp"

namespace pdmcore {
namespace {

using namespace native;
using Vector = __m256i;
using Half = __m128i;
using Floats = __m256;

/// How many Vectors the processor can hold at once.
inline constexpr int kVectorRegisters = kRegisters;

// clang-format off
PDMCORE_INLINE Half low(Vector a) { return _mm256_castsi256_si128(a); }
PDMCORE_INLINE Half high(Vector a) { return _mm256_extracti128_si256(a, 1); }
PDMCORE_INLINE Vector join(Half first, Half second) { return _mm256_inserti128_si256(_mm256_castsi128_si256(first), second, 1); }
PDMCORE_INLINE Half load_half(const void* from) { return _mm_loadu_si128(static_cast<const Half*>(from)); }
PDMCORE_INLINE void store_half(void* to, Half a) { _mm_storeu_si128(static_cast<Half*>(to), a); }

// Each of these joins a half of `a` and a half of `b`, as its name says.
PDMCORE_INLINE Vector low_low(Vector a, Vector b) { return _mm256_permute2x128_si256(a, b, 0x20); }
PDMCORE_INLINE Vector low_high(Vector a, Vector b) { return _mm256_blend_epi32(a, b, 0xF0); }
PDMCORE_INLINE Vector high_low(Vector a, Vector b) { return _mm256_permute2x128_si256(a, b, 0x21); }
PDMCORE_INLINE Vector high_high(Vector a, Vector b) { return _mm256_permute2x128_si256(a, b, 0x31); }

// These take lanes from the two halves in turn.
PDMCORE_INLINE Vector zip_halves16(Vector a) { return join(_mm_unpacklo_epi16(low(a), high(a)), _mm_unpackhi_epi16(low(a), high(a))); }
PDMCORE_INLINE Vector zip_halves32(Vector a) { return _mm256_permutevar8x32_epi32(a, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)); }
PDMCORE_INLINE Vector zip_halves64(Vector a) { return _mm256_permute4x64_epi64(a, 0xD8); }
// clang-format on

}  // namespace
}  // namespace pdmcore
