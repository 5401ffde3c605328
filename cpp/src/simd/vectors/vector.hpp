// The vector layer, over which each kernel is written once.
//
// A Vector is 32 bytes, in two halves. It is one register with AVX2, and two with SSE4.1, NEON and
// WebAssembly. A number in an operation's name is the width of its lanes, in bits. Most operations
// work within each half; those that cross between the halves say so. x86.hpp describes the first
// kind and wide.hpp the second, and every other processor gives the same bits.
//
// Everything here has internal linkage, or the linker could hand an AVX copy to baseline code.
#pragma once

#include <cstddef>

#if defined(__AVX2__)
#include "simd/vectors/wide.hpp"
#else
#include "simd/vectors/paired.hpp"
#endif

namespace pdmcore {
namespace {

inline constexpr int kCacheLine = 64;

PDMCORE_INLINE Vector zeros() { return splat32(0); }

/// Asks for the cache line at this offset from a place, even if it lies past the end of the array.
PDMCORE_INLINE void prefetch_at(const void* place, std::ptrdiff_t offset) {
  prefetch(reinterpret_cast<const void*>(  // NOLINT(performance-no-int-to-ptr)
      reinterpret_cast<std::uintptr_t>(place) + offset));
}

}  // namespace
}  // namespace pdmcore
