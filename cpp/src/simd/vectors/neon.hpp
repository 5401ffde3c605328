// The operations on one register, for 64-bit ARM. x86.hpp says what each does.
#pragma once

#include <arm_neon.h>

#include "simd/vectors/unaligned.hpp"

namespace pdmcore {
namespace {
namespace native {

using Bits = int32x4_t;
using Reals = float32x4_t;

inline constexpr int kRegisters = 32;

// clang-format off
// The same bits as other lanes, and back. These cost nothing.
PDMCORE_INLINE uint8x16_t u8(Bits a) { return vreinterpretq_u8_s32(a); }
PDMCORE_INLINE int8x16_t s8(Bits a) { return vreinterpretq_s8_s32(a); }
PDMCORE_INLINE uint16x8_t u16(Bits a) { return vreinterpretq_u16_s32(a); }
PDMCORE_INLINE int16x8_t s16(Bits a) { return vreinterpretq_s16_s32(a); }
PDMCORE_INLINE int64x2_t s64(Bits a) { return vreinterpretq_s64_s32(a); }
PDMCORE_INLINE Bits of_u8(uint8x16_t a) { return vreinterpretq_s32_u8(a); }
PDMCORE_INLINE Bits of_u16(uint16x8_t a) { return vreinterpretq_s32_u16(a); }
PDMCORE_INLINE Bits of_s16(int16x8_t a) { return vreinterpretq_s32_s16(a); }
PDMCORE_INLINE Bits of_u32(uint32x4_t a) { return vreinterpretq_s32_u32(a); }
PDMCORE_INLINE Bits of_s64(int64x2_t a) { return vreinterpretq_s32_s64(a); }

PDMCORE_INLINE Bits load(const void* from) { return of_u8(vld1q_u8(static_cast<const std::uint8_t*>(from))); }
PDMCORE_INLINE void store(void* to, Bits a) { vst1q_u8(static_cast<std::uint8_t*>(to), u8(a)); }
PDMCORE_INLINE Bits splat8(int value) { return of_u8(vdupq_n_u8(static_cast<std::uint8_t>(value))); }
PDMCORE_INLINE Bits splat16(int value) { return of_u16(vdupq_n_u16(static_cast<std::uint16_t>(value))); }
PDMCORE_INLINE Bits splat32(std::uint32_t value) { return of_u32(vdupq_n_u32(value)); }

PDMCORE_INLINE Bits bits_and(Bits a, Bits b) { return vandq_s32(a, b); }
PDMCORE_INLINE Bits bits_or(Bits a, Bits b) { return vorrq_s32(a, b); }
PDMCORE_INLINE Bits bits_xor(Bits a, Bits b) { return veorq_s32(a, b); }
PDMCORE_INLINE Bits shift_left16(Bits a, int bits) { return of_u16(vshlq_u16(u16(a), s16(splat16(bits)))); }
PDMCORE_INLINE Bits shift_right16(Bits a, int bits) { return shift_left16(a, -bits); }

// Unsigned, since compilers take a signed overflow as a fault even in a vector.
PDMCORE_INLINE Bits add16(Bits a, Bits b) { return of_u16(vaddq_u16(u16(a), u16(b))); }
PDMCORE_INLINE Bits add32(Bits a, Bits b) { return of_u32(vaddq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b))); }
PDMCORE_INLINE Bits subtract16(Bits a, Bits b) { return of_u16(vsubq_u16(u16(a), u16(b))); }
PDMCORE_INLINE Bits multiply32(Bits a, Bits b) { return of_u32(vmulq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b))); }
PDMCORE_INLINE Bits subtract_saturated16(Bits a, Bits b) { return of_u16(vqsubq_u16(u16(a), u16(b))); }
PDMCORE_INLINE Bits add_saturated8(Bits a, Bits b) { return of_u8(vqaddq_u8(u8(a), u8(b))); }

PDMCORE_INLINE Bits min8(Bits a, Bits b) { return of_u8(vminq_u8(u8(a), u8(b))); }
PDMCORE_INLINE Bits max16(Bits a, Bits b) { return of_s16(vmaxq_s16(s16(a), s16(b))); }
PDMCORE_INLINE Bits min32(Bits a, Bits b) { return vminq_s32(a, b); }
PDMCORE_INLINE Bits max32(Bits a, Bits b) { return vmaxq_s32(a, b); }
PDMCORE_INLINE Bits mean8(Bits a, Bits b) { return of_u8(vrhaddq_u8(u8(a), u8(b))); }
PDMCORE_INLINE Bits mean16(Bits a, Bits b) { return of_u16(vrhaddq_u16(u16(a), u16(b))); }

PDMCORE_INLINE Bits multiply_high16(Bits a, Bits b) {
  const Bits first = of_u32(vmull_u16(vget_low_u16(u16(a)), vget_low_u16(u16(b))));
  const Bits last = of_u32(vmull_high_u16(u16(a), u16(b)));
  return of_u16(vuzp2q_u16(u16(first), u16(last)));
}
PDMCORE_INLINE Bits multiply_fraction16(Bits a, Bits b) { return of_s16(vqrdmulhq_s16(s16(a), s16(b))); }

PDMCORE_INLINE Bits weigh_pairs8(Bits a, Bits weights) {
  return of_u16(vpaddq_u16(vmull_u8(vget_low_u8(u8(a)), vget_low_u8(u8(weights))),
                           vmull_high_u8(u8(a), u8(weights))));
}
PDMCORE_INLINE Bits weigh_pairs16(Bits a, Bits weights) {
  return vpaddq_s32(vmull_s16(vget_low_s16(s16(a)), vget_low_s16(s16(weights))),
                    vmull_high_s16(s16(a), s16(weights)));
}
PDMCORE_INLINE Bits add_pairs8(Bits a) { return of_u16(vpaddlq_u8(u8(a))); }
PDMCORE_INLINE Bits add_pairs16(Bits a) { return vpaddlq_s16(s16(a)); }

// Features never exceed 127, so they may be read as signed.
PDMCORE_INLINE Bits add_products(Bits sums, Bits features, Bits weights) {
#ifdef __ARM_FEATURE_DOTPROD
  return vdotq_s32(sums, s8(features), s8(weights));
#else
  const int16x8_t first = vmull_s8(vget_low_s8(s8(features)), vget_low_s8(s8(weights)));
  return vpadalq_s16(sums, vpaddq_s16(first, vmull_high_s8(s8(features), s8(weights))));
#endif
}

PDMCORE_INLINE Bits narrow32(Bits a, Bits b) { return of_s16(vqmovn_high_s32(vqmovn_s32(a), b)); }
PDMCORE_INLINE Bits narrow16(Bits a, Bits b) { return of_u8(vqmovun_high_s16(vqmovun_s16(s16(a)), s16(b))); }
PDMCORE_INLINE Bits add_neighbours16(Bits a, Bits b) { return of_s16(vpaddq_s16(s16(a), s16(b))); }
PDMCORE_INLINE Bits add_neighbours32(Bits a, Bits b) { return vpaddq_s32(a, b); }
PDMCORE_INLINE Bits add_eights8(Bits a, Bits b, Bits c, Bits d) {
  return add_neighbours16(add_neighbours16(add_pairs8(a), add_pairs8(b)),
                          add_neighbours16(add_pairs8(c), add_pairs8(d)));
}

PDMCORE_INLINE Bits zip_first16(Bits a, Bits b) { return of_u16(vzip1q_u16(u16(a), u16(b))); }
PDMCORE_INLINE Bits zip_last16(Bits a, Bits b) { return of_u16(vzip2q_u16(u16(a), u16(b))); }
PDMCORE_INLINE Bits zip_first32(Bits a, Bits b) { return vzip1q_s32(a, b); }
PDMCORE_INLINE Bits zip_last32(Bits a, Bits b) { return vzip2q_s32(a, b); }
PDMCORE_INLINE Bits zip_first64(Bits a, Bits b) { return of_s64(vzip1q_s64(s64(a), s64(b))); }
PDMCORE_INLINE Bits zip_last64(Bits a, Bits b) { return of_s64(vzip2q_s64(s64(a), s64(b))); }
PDMCORE_INLINE Bits zip_even16(Bits a, Bits b) { return of_u16(vtrn1q_u16(u16(a), u16(b))); }
PDMCORE_INLINE Bits zip_odd16(Bits a, Bits b) { return of_u16(vtrn2q_u16(u16(a), u16(b))); }
PDMCORE_INLINE Bits pick8(Bits a, Bits places) { return of_u8(vqtbl1q_u8(u8(a), u8(places))); }

PDMCORE_INLINE Reals load_floats(const float* from) { return vld1q_f32(from); }
PDMCORE_INLINE void store_floats(float* to, Reals a) { vst1q_f32(to, a); }
PDMCORE_INLINE Reals splat_floats(float value) { return vdupq_n_f32(value); }
PDMCORE_INLINE Reals add(Reals a, Reals b) { return vaddq_f32(a, b); }
PDMCORE_INLINE Reals multiply(Reals a, Reals b) { return vmulq_f32(a, b); }
PDMCORE_INLINE Reals divide(Reals a, Reals b) { return vdivq_f32(a, b); }
PDMCORE_INLINE Reals square_root(Reals a) { return vsqrtq_f32(a); }
PDMCORE_INLINE Reals at_most(Reals a, Reals limit) { return vminq_f32(a, limit); }
PDMCORE_INLINE Reals multiply_add(Reals a, Reals b, Reals c) { return vfmaq_f32(c, a, b); }
PDMCORE_INLINE Reals to_floats(Bits a) { return vcvtq_f32_s32(a); }
PDMCORE_INLINE Bits truncated(Reals a) { return vcvtq_s32_f32(a); }
PDMCORE_INLINE Bits rounded(Reals a) { return vcvtnq_s32_f32(a); }

PDMCORE_INLINE Bits load_lanes(const void* a, const void* b, const void* c, const void* d) {
  const uint32x4_t two = vsetq_lane_u32(read32(b), vdupq_n_u32(read32(a)), 1);
  return of_u32(vsetq_lane_u32(read32(d), vsetq_lane_u32(read32(c), two, 2), 3));
}
PDMCORE_INLINE void store_first64(void* to, Bits a) { vst1_u8(static_cast<std::uint8_t*>(to), vget_low_u8(u8(a))); }
PDMCORE_INLINE void store_last64(void* to, Bits a) { vst1_u8(static_cast<std::uint8_t*>(to), vget_high_u8(u8(a))); }

PDMCORE_INLINE void prefetch([[maybe_unused]] const void* at) {
#ifdef __GNUC__
  __builtin_prefetch(at);
#endif
}
// clang-format on

}  // namespace native
}  // namespace
}  // namespace pdmcore
