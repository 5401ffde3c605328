// The operations on one register, for WebAssembly's standard SIMD. x86.hpp says what each does.
#pragma once

#include <wasm_simd128.h>

#include "simd/vectors/unaligned.hpp"

namespace pdmcore {
namespace {
namespace native {

using Bits = v128_t;
using Reals = v128_t;

/// What the browser has to work with on x86.
inline constexpr int kRegisters = 16;

// clang-format off
PDMCORE_INLINE Bits load(const void* from) { return wasm_v128_load(from); }
PDMCORE_INLINE void store(void* to, Bits a) { wasm_v128_store(to, a); }
PDMCORE_INLINE Bits splat8(int value) { return wasm_u8x16_splat(static_cast<std::uint8_t>(value)); }
PDMCORE_INLINE Bits splat16(int value) { return wasm_u16x8_splat(static_cast<std::uint16_t>(value)); }
PDMCORE_INLINE Bits splat32(std::uint32_t value) { return wasm_u32x4_splat(value); }

PDMCORE_INLINE Bits bits_and(Bits a, Bits b) { return wasm_v128_and(a, b); }
PDMCORE_INLINE Bits bits_or(Bits a, Bits b) { return wasm_v128_or(a, b); }
PDMCORE_INLINE Bits bits_xor(Bits a, Bits b) { return wasm_v128_xor(a, b); }
PDMCORE_INLINE Bits shift_left16(Bits a, int bits) { return wasm_i16x8_shl(a, bits); }
PDMCORE_INLINE Bits shift_right16(Bits a, int bits) { return wasm_u16x8_shr(a, bits); }

PDMCORE_INLINE Bits add16(Bits a, Bits b) { return wasm_i16x8_add(a, b); }
PDMCORE_INLINE Bits add32(Bits a, Bits b) { return wasm_i32x4_add(a, b); }
PDMCORE_INLINE Bits subtract16(Bits a, Bits b) { return wasm_i16x8_sub(a, b); }
PDMCORE_INLINE Bits subtract_saturated16(Bits a, Bits b) { return wasm_u16x8_sub_sat(a, b); }
PDMCORE_INLINE Bits add_saturated8(Bits a, Bits b) { return wasm_u8x16_add_sat(a, b); }

PDMCORE_INLINE Bits min8(Bits a, Bits b) { return wasm_u8x16_min(a, b); }
PDMCORE_INLINE Bits max16(Bits a, Bits b) { return wasm_i16x8_max(a, b); }
PDMCORE_INLINE Bits min32(Bits a, Bits b) { return wasm_i32x4_min(a, b); }
PDMCORE_INLINE Bits max32(Bits a, Bits b) { return wasm_i32x4_max(a, b); }
PDMCORE_INLINE Bits mean8(Bits a, Bits b) { return wasm_u8x16_avgr(a, b); }
PDMCORE_INLINE Bits mean16(Bits a, Bits b) { return wasm_u16x8_avgr(a, b); }

// Browsers turn a general shuffle of two registers into many instructions, so the operations below
// keep to shifts, masks, packs and the few shuffles that every processor has.
PDMCORE_INLINE Bits narrow32(Bits a, Bits b) { return wasm_i16x8_narrow_i32x4(a, b); }
PDMCORE_INLINE Bits narrow16(Bits a, Bits b) { return wasm_u8x16_narrow_i16x8(a, b); }
PDMCORE_INLINE Bits even_bytes(Bits a) { return bits_and(a, splat16(255)); }
PDMCORE_INLINE Bits odd_bytes(Bits a) { return shift_right16(a, 8); }

PDMCORE_INLINE Bits multiply32(Bits a, Bits b) { return wasm_i32x4_mul(a, b); }
PDMCORE_INLINE Bits multiply_high16(Bits a, Bits b) {
  return wasm_u16x8_narrow_i32x4(wasm_u32x4_shr(wasm_u32x4_extmul_low_u16x8(a, b), 16),
                                 wasm_u32x4_shr(wasm_u32x4_extmul_high_u16x8(a, b), 16));
}
PDMCORE_INLINE Bits multiply_fraction16(Bits a, Bits b) { return wasm_i16x8_q15mulr_sat(a, b); }

PDMCORE_INLINE Bits weigh_pairs8(Bits a, Bits weights) {
  return add16(wasm_i16x8_mul(even_bytes(a), even_bytes(weights)),
               wasm_i16x8_mul(odd_bytes(a), odd_bytes(weights)));
}
PDMCORE_INLINE Bits weigh_pairs16(Bits a, Bits weights) { return wasm_i32x4_dot_i16x8(a, weights); }
PDMCORE_INLINE Bits add_pairs8(Bits a) { return wasm_u16x8_extadd_pairwise_u8x16(a); }
PDMCORE_INLINE Bits add_pairs16(Bits a) { return wasm_i32x4_extadd_pairwise_i16x8(a); }

PDMCORE_INLINE Bits add_products(Bits sums, Bits features, Bits weights) {
  const Bits even = weigh_pairs16(even_bytes(features), wasm_i16x8_shr(shift_left16(weights, 8), 8));
  const Bits odd = weigh_pairs16(odd_bytes(features), wasm_i16x8_shr(weights, 8));
  return add32(sums, add32(even, odd));
}

PDMCORE_INLINE Bits add_neighbours16(Bits a, Bits b) { return narrow32(add_pairs16(a), add_pairs16(b)); }
PDMCORE_INLINE Bits add_neighbours32(Bits a, Bits b) {
  return add32(wasm_i32x4_shuffle(a, b, 0, 2, 4, 6), wasm_i32x4_shuffle(a, b, 1, 3, 5, 7));
}
PDMCORE_INLINE Bits add_eights8(Bits a, Bits b, Bits c, Bits d) {
  return add_neighbours16(add_neighbours16(add_pairs8(a), add_pairs8(b)),
                          add_neighbours16(add_pairs8(c), add_pairs8(d)));
}

PDMCORE_INLINE Bits zip_first16(Bits a, Bits b) { return wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11); }
PDMCORE_INLINE Bits zip_last16(Bits a, Bits b) { return wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15); }
PDMCORE_INLINE Bits zip_first32(Bits a, Bits b) { return wasm_i32x4_shuffle(a, b, 0, 4, 1, 5); }
PDMCORE_INLINE Bits zip_last32(Bits a, Bits b) { return wasm_i32x4_shuffle(a, b, 2, 6, 3, 7); }
PDMCORE_INLINE Bits zip_first64(Bits a, Bits b) { return wasm_i64x2_shuffle(a, b, 0, 2); }
PDMCORE_INLINE Bits zip_last64(Bits a, Bits b) { return wasm_i64x2_shuffle(a, b, 1, 3); }
PDMCORE_INLINE Bits zip_even16(Bits a, Bits b) { return bits_or(bits_and(a, splat32(0xFFFF)), wasm_i32x4_shl(b, 16)); }
PDMCORE_INLINE Bits zip_odd16(Bits a, Bits b) { return bits_or(wasm_u32x4_shr(a, 16), bits_and(b, splat32(0xFFFF0000))); }
PDMCORE_INLINE Bits pick8(Bits a, Bits places) { return wasm_i8x16_swizzle(a, places); }

PDMCORE_INLINE Reals load_floats(const float* from) { return wasm_v128_load(from); }
PDMCORE_INLINE void store_floats(float* to, Reals a) { wasm_v128_store(to, a); }
PDMCORE_INLINE Reals splat_floats(float value) { return wasm_f32x4_splat(value); }
PDMCORE_INLINE Reals add(Reals a, Reals b) { return wasm_f32x4_add(a, b); }
PDMCORE_INLINE Reals multiply(Reals a, Reals b) { return wasm_f32x4_mul(a, b); }
PDMCORE_INLINE Reals divide(Reals a, Reals b) { return wasm_f32x4_div(a, b); }
PDMCORE_INLINE Reals square_root(Reals a) { return wasm_f32x4_sqrt(a); }
PDMCORE_INLINE Reals at_most(Reals a, Reals limit) { return wasm_f32x4_pmin(a, limit); }
PDMCORE_INLINE Reals multiply_add(Reals a, Reals b, Reals c) { return add(multiply(a, b), c); }
PDMCORE_INLINE Reals to_floats(Bits a) { return wasm_f32x4_convert_i32x4(a); }
PDMCORE_INLINE Bits truncated(Reals a) { return wasm_i32x4_trunc_sat_f32x4(a); }
PDMCORE_INLINE Bits rounded(Reals a) { return truncated(wasm_f32x4_nearest(a)); }

PDMCORE_INLINE Bits load_lanes(const void* a, const void* b, const void* c, const void* d) {
  const Bits two = wasm_v128_load32_lane(b, wasm_v128_load32_zero(a), 1);
  return wasm_v128_load32_lane(d, wasm_v128_load32_lane(c, two, 2), 3);
}
PDMCORE_INLINE void store_first64(void* to, Bits a) { wasm_v128_store64_lane(to, a, 0); }
PDMCORE_INLINE void store_last64(void* to, Bits a) { wasm_v128_store64_lane(to, a, 1); }

/// WebAssembly has no such instruction.
PDMCORE_INLINE void prefetch(const void* /*at*/) {}
// clang-format on

}  // namespace native
}  // namespace
}  // namespace pdmcore
