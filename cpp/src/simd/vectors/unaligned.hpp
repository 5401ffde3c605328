// Reading a number from any address.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/hints.hpp"

namespace pdmcore {
namespace {

PDMCORE_INLINE std::uint32_t read32(const void* from) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, from, sizeof bits);
  return bits;
}

}  // namespace
}  // namespace pdmcore
