// A Vector as two registers of 128 bits. An operation within the halves is done on each, and most
// of those that cross between them only rename registers. wide.hpp says what those do.
#pragma once

#if defined(__wasm_simd128__)
#include "simd/vectors/wasm.hpp"
#elif defined(__aarch64__) || defined(_M_ARM64)
#include "simd/vectors/neon.hpp"
#else
#include "simd/vectors/x86.hpp"
#endif

namespace pdmcore {
namespace {

using Half = native::Bits;
using native::load_lanes;
using native::prefetch;
using native::store_first64;
using native::store_last64;

struct Vector {
  Half low;
  Half high;
};

struct Floats {
  native::Reals low;
  native::Reals high;
};

inline constexpr int kVectorRegisters = native::kRegisters / 2;

// Defines `Result name(halves...)` as the native operation of that name on each half.
#define PDMCORE_ON_EACH_HALF(Result, name)                    \
  template <typename... Halves>                               \
  PDMCORE_INLINE Result name(const Halves&... a) {            \
    return {native::name(a.low...), native::name(a.high...)}; \
  }

PDMCORE_ON_EACH_HALF(Vector, bits_and)
PDMCORE_ON_EACH_HALF(Vector, bits_or)
PDMCORE_ON_EACH_HALF(Vector, bits_xor)
PDMCORE_ON_EACH_HALF(Vector, add16)
PDMCORE_ON_EACH_HALF(Vector, add32)
PDMCORE_ON_EACH_HALF(Vector, subtract16)
PDMCORE_ON_EACH_HALF(Vector, subtract_saturated16)
PDMCORE_ON_EACH_HALF(Vector, add_saturated8)
PDMCORE_ON_EACH_HALF(Vector, min8)
PDMCORE_ON_EACH_HALF(Vector, max16)
PDMCORE_ON_EACH_HALF(Vector, min32)
PDMCORE_ON_EACH_HALF(Vector, max32)
PDMCORE_ON_EACH_HALF(Vector, mean8)
PDMCORE_ON_EACH_HALF(Vector, mean16)
PDMCORE_ON_EACH_HALF(Vector, multiply32)
PDMCORE_ON_EACH_HALF(Vector, multiply_high16)
PDMCORE_ON_EACH_HALF(Vector, multiply_fraction16)
PDMCORE_ON_EACH_HALF(Vector, weigh_pairs8)
PDMCORE_ON_EACH_HALF(Vector, weigh_pairs16)
PDMCORE_ON_EACH_HALF(Vector, add_pairs8)
PDMCORE_ON_EACH_HALF(Vector, add_pairs16)
PDMCORE_ON_EACH_HALF(Vector, add_products)
PDMCORE_ON_EACH_HALF(Vector, narrow32)
PDMCORE_ON_EACH_HALF(Vector, narrow16)
PDMCORE_ON_EACH_HALF(Vector, add_neighbours16)
PDMCORE_ON_EACH_HALF(Vector, add_neighbours32)
PDMCORE_ON_EACH_HALF(Vector, add_eights8)
PDMCORE_ON_EACH_HALF(Vector, zip_first16)
PDMCORE_ON_EACH_HALF(Vector, zip_last16)
PDMCORE_ON_EACH_HALF(Vector, zip_first32)
PDMCORE_ON_EACH_HALF(Vector, zip_last32)
PDMCORE_ON_EACH_HALF(Vector, zip_first64)
PDMCORE_ON_EACH_HALF(Vector, zip_last64)
PDMCORE_ON_EACH_HALF(Vector, zip_even16)
PDMCORE_ON_EACH_HALF(Vector, zip_odd16)
PDMCORE_ON_EACH_HALF(Vector, pick8)
PDMCORE_ON_EACH_HALF(Vector, truncated)
PDMCORE_ON_EACH_HALF(Vector, rounded)
PDMCORE_ON_EACH_HALF(Floats, add)
PDMCORE_ON_EACH_HALF(Floats, multiply)
PDMCORE_ON_EACH_HALF(Floats, divide)
PDMCORE_ON_EACH_HALF(Floats, square_root)
PDMCORE_ON_EACH_HALF(Floats, at_most)
PDMCORE_ON_EACH_HALF(Floats, multiply_add)
PDMCORE_ON_EACH_HALF(Floats, to_floats)
#undef PDMCORE_ON_EACH_HALF

// clang-format off
PDMCORE_INLINE Half low(const Vector& a) { return a.low; }
PDMCORE_INLINE Half high(const Vector& a) { return a.high; }
PDMCORE_INLINE Vector join(Half first, Half second) { return {first, second}; }
PDMCORE_INLINE Half load_half(const void* from) { return native::load(from); }
PDMCORE_INLINE void store_half(void* to, Half a) { native::store(to, a); }

PDMCORE_INLINE Vector load(const void* from) { return {load_half(from), load_half(static_cast<const char*>(from) + 16)}; }
PDMCORE_INLINE void store(void* to, const Vector& a) {
  store_half(to, a.low);
  store_half(static_cast<char*>(to) + 16, a.high);
}
PDMCORE_INLINE Floats load_floats(const float* from) { return {native::load_floats(from), native::load_floats(from + 4)}; }
PDMCORE_INLINE void store_floats(float* to, const Floats& a) {
  native::store_floats(to, a.low);
  native::store_floats(to + 4, a.high);
}

PDMCORE_INLINE Vector splat8(int value) { return {native::splat8(value), native::splat8(value)}; }
PDMCORE_INLINE Vector splat16(int value) { return {native::splat16(value), native::splat16(value)}; }
PDMCORE_INLINE Vector splat32(std::uint32_t value) { return {native::splat32(value), native::splat32(value)}; }
PDMCORE_INLINE Floats splat_floats(float value) { return {native::splat_floats(value), native::splat_floats(value)}; }
PDMCORE_INLINE Vector shift_left16(const Vector& a, int bits) { return {native::shift_left16(a.low, bits), native::shift_left16(a.high, bits)}; }
PDMCORE_INLINE Vector shift_right16(const Vector& a, int bits) { return {native::shift_right16(a.low, bits), native::shift_right16(a.high, bits)}; }

PDMCORE_INLINE Vector low_low(const Vector& a, const Vector& b) { return {a.low, b.low}; }
PDMCORE_INLINE Vector low_high(const Vector& a, const Vector& b) { return {a.low, b.high}; }
PDMCORE_INLINE Vector high_low(const Vector& a, const Vector& b) { return {a.high, b.low}; }
PDMCORE_INLINE Vector high_high(const Vector& a, const Vector& b) { return {a.high, b.high}; }

PDMCORE_INLINE Vector zip_halves16(const Vector& a) { return {native::zip_first16(a.low, a.high), native::zip_last16(a.low, a.high)}; }
PDMCORE_INLINE Vector zip_halves32(const Vector& a) { return {native::zip_first32(a.low, a.high), native::zip_last32(a.low, a.high)}; }
PDMCORE_INLINE Vector zip_halves64(const Vector& a) { return {native::zip_first64(a.low, a.high), native::zip_last64(a.low, a.high)}; }
// clang-format on

}  // namespace
}  // namespace pdmcore
