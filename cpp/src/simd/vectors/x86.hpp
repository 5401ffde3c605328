// The operations on one register, for SSE4.1 and for AVX2, whose intrinsics differ by a prefix.
// The comments here hold for every processor.
#pragma once

#include <immintrin.h>

#include "simd/vectors/unaligned.hpp"

#ifdef __AVX2__
#define PDMCORE_OP(name) _mm256_##name
#define PDMCORE_WHOLE(name) _mm256_##name##_si256
#else
#define PDMCORE_OP(name) _mm_##name
#define PDMCORE_WHOLE(name) _mm_##name##_si128
#endif

namespace pdmcore {
namespace {
namespace native {

#ifdef __AVX2__
using Bits = __m256i;
using Reals = __m256;
#else
using Bits = __m128i;
using Reals = __m128;
#endif

#ifdef __AVX512BW__
inline constexpr int kRegisters = 32;
#else
inline constexpr int kRegisters = 16;
#endif

// Given intrinsics, GCC keeps two copies of each sum that a loop carries, one for each type of lane
// that it is seen as, and runs out of registers. So it is given the last instruction as it is.
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVX2__)
#define PDMCORE_SPELL_OUT_SUMS
#endif

// clang-format off
PDMCORE_INLINE Bits load(const void* from) { return PDMCORE_WHOLE(loadu)(static_cast<const Bits*>(from)); }
PDMCORE_INLINE void store(void* to, Bits a) { PDMCORE_WHOLE(storeu)(static_cast<Bits*>(to), a); }
PDMCORE_INLINE Bits splat8(int value) { return PDMCORE_OP(set1_epi8)(static_cast<char>(value)); }
PDMCORE_INLINE Bits splat16(int value) { return PDMCORE_OP(set1_epi16)(static_cast<short>(value)); }
PDMCORE_INLINE Bits splat32(std::uint32_t value) { return PDMCORE_OP(set1_epi32)(static_cast<int>(value)); }

PDMCORE_INLINE Bits bits_and(Bits a, Bits b) { return PDMCORE_WHOLE(and)(a, b); }
PDMCORE_INLINE Bits bits_or(Bits a, Bits b) { return PDMCORE_WHOLE(or)(a, b); }
PDMCORE_INLINE Bits bits_xor(Bits a, Bits b) { return PDMCORE_WHOLE(xor)(a, b); }
PDMCORE_INLINE Bits shift_left16(Bits a, int bits) { return PDMCORE_OP(slli_epi16)(a, bits); }
/// Shifts in zeros.
PDMCORE_INLINE Bits shift_right16(Bits a, int bits) { return PDMCORE_OP(srli_epi16)(a, bits); }

// Sums and differences wrap round, unless they are named as saturated, which are unsigned.
PDMCORE_INLINE Bits add16(Bits a, Bits b) { return PDMCORE_OP(add_epi16)(a, b); }
PDMCORE_INLINE Bits add32(Bits a, Bits b) { return PDMCORE_OP(add_epi32)(a, b); }
PDMCORE_INLINE Bits subtract16(Bits a, Bits b) { return PDMCORE_OP(sub_epi16)(a, b); }
PDMCORE_INLINE Bits subtract_saturated16(Bits a, Bits b) { return PDMCORE_OP(subs_epu16)(a, b); }
PDMCORE_INLINE Bits add_saturated8(Bits a, Bits b) { return PDMCORE_OP(adds_epu8)(a, b); }

// Bytes are compared as unsigned, and wider lanes as signed.
PDMCORE_INLINE Bits min8(Bits a, Bits b) { return PDMCORE_OP(min_epu8)(a, b); }
PDMCORE_INLINE Bits max16(Bits a, Bits b) { return PDMCORE_OP(max_epi16)(a, b); }
PDMCORE_INLINE Bits min32(Bits a, Bits b) { return PDMCORE_OP(min_epi32)(a, b); }
PDMCORE_INLINE Bits max32(Bits a, Bits b) { return PDMCORE_OP(max_epi32)(a, b); }

// Means are unsigned, and rounded up.
PDMCORE_INLINE Bits mean8(Bits a, Bits b) { return PDMCORE_OP(avg_epu8)(a, b); }
PDMCORE_INLINE Bits mean16(Bits a, Bits b) { return PDMCORE_OP(avg_epu16)(a, b); }

PDMCORE_INLINE Bits multiply32(Bits a, Bits b) { return PDMCORE_OP(mullo_epi32)(a, b); }
/// a × b / 65536, unsigned and rounded down.
PDMCORE_INLINE Bits multiply_high16(Bits a, Bits b) { return PDMCORE_OP(mulhi_epu16)(a, b); }
/// a × b / 32768, signed and rounded to the nearest.
PDMCORE_INLINE Bits multiply_fraction16(Bits a, Bits b) { return PDMCORE_OP(mulhrs_epi16)(a, b); }

// These add each two neighbouring lanes, or their products, into one lane of twice the width.
/// Unsigned bytes, by weights from 0 to 64.
PDMCORE_INLINE Bits weigh_pairs8(Bits a, Bits weights) { return PDMCORE_OP(maddubs_epi16)(a, weights); }
PDMCORE_INLINE Bits weigh_pairs16(Bits a, Bits weights) { return PDMCORE_OP(madd_epi16)(a, weights); }
PDMCORE_INLINE Bits add_pairs8(Bits a) { return weigh_pairs8(a, splat8(1)); }
PDMCORE_INLINE Bits add_pairs16(Bits a) { return weigh_pairs16(a, splat16(1)); }

/// Adds to each sum the products of four features, from 0 to 127, and four signed weights.
PDMCORE_INLINE Bits add_products(Bits sums, Bits features, Bits weights) {
#if defined(__AVX512BW__) && defined(PDMCORE_SPELL_OUT_SUMS)
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(features), "vm"(weights));
  return sums;
#elif defined(__AVX512BW__)
  return _mm256_dpbusd_epi32(sums, features, weights);
#else
  const Bits products = add_pairs16(PDMCORE_OP(maddubs_epi16)(features, weights));
#ifdef PDMCORE_SPELL_OUT_SUMS
  __asm__("vpaddd %1, %0, %0" : "+x"(sums) : "x"(products));
  return sums;
#else
  return add32(sums, products);
#endif
#endif
}

// In each half of these results, what comes from `a` is followed by what comes from `b`.
/// Signed lanes to half their width, saturated as signed.
PDMCORE_INLINE Bits narrow32(Bits a, Bits b) { return PDMCORE_OP(packs_epi32)(a, b); }
/// Signed lanes to bytes, saturated from 0 to 255.
PDMCORE_INLINE Bits narrow16(Bits a, Bits b) { return PDMCORE_OP(packus_epi16)(a, b); }
/// The sums of each two neighbouring lanes, which must not overflow.
PDMCORE_INLINE Bits add_neighbours16(Bits a, Bits b) { return narrow32(add_pairs16(a), add_pairs16(b)); }
PDMCORE_INLINE Bits add_neighbours32(Bits a, Bits b) { return PDMCORE_OP(hadd_epi32)(a, b); }
/// The sums of each eight bytes of four registers, in 16 bits.
PDMCORE_INLINE Bits add_eights8(Bits a, Bits b, Bits c, Bits d) {
  const Bits zero = splat32(0);
  return narrow32(narrow32(PDMCORE_OP(sad_epu8)(a, zero), PDMCORE_OP(sad_epu8)(b, zero)),
                  narrow32(PDMCORE_OP(sad_epu8)(c, zero), PDMCORE_OP(sad_epu8)(d, zero)));
}

// These take lanes from `a` and `b` in turn: the first of each half, or the last.
PDMCORE_INLINE Bits zip_first16(Bits a, Bits b) { return PDMCORE_OP(unpacklo_epi16)(a, b); }
PDMCORE_INLINE Bits zip_last16(Bits a, Bits b) { return PDMCORE_OP(unpackhi_epi16)(a, b); }
PDMCORE_INLINE Bits zip_first32(Bits a, Bits b) { return PDMCORE_OP(unpacklo_epi32)(a, b); }
PDMCORE_INLINE Bits zip_last32(Bits a, Bits b) { return PDMCORE_OP(unpackhi_epi32)(a, b); }
PDMCORE_INLINE Bits zip_first64(Bits a, Bits b) { return PDMCORE_OP(unpacklo_epi64)(a, b); }
PDMCORE_INLINE Bits zip_last64(Bits a, Bits b) { return PDMCORE_OP(unpackhi_epi64)(a, b); }
// So do these, but the even lanes or the odd ones.
PDMCORE_INLINE Bits zip_even16(Bits a, Bits b) { return PDMCORE_OP(blend_epi16)(a, PDMCORE_OP(slli_epi32)(b, 16), 0xAA); }
PDMCORE_INLINE Bits zip_odd16(Bits a, Bits b) { return PDMCORE_OP(blend_epi16)(PDMCORE_OP(srli_epi32)(a, 16), b, 0xAA); }
/// The bytes of each half at these places, from 0 to 15. A place from 128 on gives 0.
PDMCORE_INLINE Bits pick8(Bits a, Bits places) { return PDMCORE_OP(shuffle_epi8)(a, places); }

PDMCORE_INLINE Reals load_floats(const float* from) { return PDMCORE_OP(loadu_ps)(from); }
PDMCORE_INLINE void store_floats(float* to, Reals a) { PDMCORE_OP(storeu_ps)(to, a); }
PDMCORE_INLINE Reals splat_floats(float value) { return PDMCORE_OP(set1_ps)(value); }
PDMCORE_INLINE Reals add(Reals a, Reals b) { return PDMCORE_OP(add_ps)(a, b); }
PDMCORE_INLINE Reals multiply(Reals a, Reals b) { return PDMCORE_OP(mul_ps)(a, b); }
PDMCORE_INLINE Reals divide(Reals a, Reals b) { return PDMCORE_OP(div_ps)(a, b); }
PDMCORE_INLINE Reals square_root(Reals a) { return PDMCORE_OP(sqrt_ps)(a); }
/// A NaN in `a` comes through.
PDMCORE_INLINE Reals at_most(Reals a, Reals limit) { return PDMCORE_OP(min_ps)(limit, a); }
/// a × b + c. This alone differs between processors: those that can, round only once.
PDMCORE_INLINE Reals multiply_add(Reals a, Reals b, Reals c) {
#ifdef __AVX2__
  return _mm256_fmadd_ps(a, b, c);
#else
  return add(multiply(a, b), c);
#endif
}
PDMCORE_INLINE Reals to_floats(Bits a) { return PDMCORE_OP(cvtepi32_ps)(a); }
// For both of these, values must be below 2³¹. A NaN gives 0 or a negative number.
PDMCORE_INLINE Bits truncated(Reals a) { return PDMCORE_OP(cvttps_epi32)(a); }
PDMCORE_INLINE Bits rounded(Reals a) { return PDMCORE_OP(cvtps_epi32)(a); }

/// Four lanes of 32 bits, from wherever each lies.
PDMCORE_INLINE __m128i load_lanes(const void* a, const void* b, const void* c, const void* d) {
  const auto lane = [](const void* from) { return static_cast<int>(read32(from)); };
  const __m128i two = _mm_insert_epi32(_mm_cvtsi32_si128(lane(a)), lane(b), 1);
  return _mm_insert_epi32(_mm_insert_epi32(two, lane(c), 2), lane(d), 3);
}
/// Stores the first or the last 8 of 16 bytes.
PDMCORE_INLINE void store_first64(void* to, __m128i a) { _mm_storel_epi64(static_cast<__m128i*>(to), a); }
PDMCORE_INLINE void store_last64(void* to, __m128i a) { store_first64(to, _mm_unpackhi_epi64(a, a)); }

/// Asks for a cache line, at an address that need not be readable.
PDMCORE_INLINE void prefetch(const void* at) { _mm_prefetch(static_cast<const char*>(at), _MM_HINT_T0); }
// clang-format on

}  // namespace native
}  // namespace
}  // namespace pdmcore

#undef PDMCORE_OP
#undef PDMCORE_WHOLE
