// The broadest register for sums of products: two Vectors with AVX-512, and otherwise one.
// Only a convolution has work enough to gain from it.
#pragma once

#include "simd/vectors/vector.hpp"

namespace pdmcore {
namespace {

// clang-format off
#ifdef __AVX512BW__
using Broad = __m512i;
inline constexpr int kBroadVectors = 2;

/// Reads as many Vectors as are `left`, if that is fewer than it holds.
PDMCORE_INLINE Broad load_broad(const void* from, int left) { return left > 1 ? _mm512_loadu_si512(from) : _mm512_maskz_loadu_epi64(0x0F, from); }
PDMCORE_INLINE Broad splat_broad32(std::uint32_t value) { return _mm512_set1_epi32(static_cast<int>(value)); }
PDMCORE_INLINE Broad add_broad_products(Broad sums, Broad features, Broad weights) {
#ifdef PDMCORE_SPELL_OUT_SUMS
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(features), "v"(weights));
  return sums;
#else
  return _mm512_dpbusd_epi32(sums, features, weights);
#endif
}
PDMCORE_INLINE void store_broad(void* to, Broad a) { _mm512_storeu_si512(to, a); }
#else
using Broad = Vector;
inline constexpr int kBroadVectors = 1;

PDMCORE_INLINE Broad load_broad(const void* from, int /*left*/) { return load(from); }
PDMCORE_INLINE Broad splat_broad32(std::uint32_t value) { return splat32(value); }
PDMCORE_INLINE Broad add_broad_products(const Broad& sums, const Broad& features, const Broad& weights) { return add_products(sums, features, weights); }
PDMCORE_INLINE void store_broad(void* to, const Broad& a) { store(to, a); }
#endif
// clang-format on

}  // namespace
}  // namespace pdmcore
