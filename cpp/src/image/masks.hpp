// A row of tiles as a mask, with one bit for each.
#pragma once

#include <bit>
#include <cstdint>

#include "base/hints.hpp"

namespace pdmcore {

/// The bits from `first` to `last`, both included.
inline std::uint64_t bits_between(unsigned first, unsigned last) {
  return ~std::uint64_t{0} << first & ~std::uint64_t{0} >> (63 - last);
}

/// Calls visit(first, count) for each unbroken run of bits.
template <typename Visit>
PDMCORE_INLINE void for_each_run(std::uint64_t bits, Visit visit) {
  while (bits != 0) {
    const int first = std::countr_zero(bits);
    visit(first, std::countr_one(bits >> first));
    bits &= bits + (std::uint64_t{1} << first);
  }
}

}  // namespace pdmcore
