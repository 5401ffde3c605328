// Making a colour plane from luma. The loop is plain, and each instruction set's build vectorises
// it.
#pragma once

#include "simd/kernels.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

void tint(const std::uint16_t* __restrict luma, std::uint16_t gain,
          const std::int16_t* __restrict offsets, int columns, std::uint16_t* __restrict above,
          std::uint16_t* __restrict own) {
  for (int i = 0; i < columns; ++i) {
    const auto scaled = static_cast<std::int16_t>((luma[i] & 255) * gain);
    auto level =
        static_cast<std::int16_t>(static_cast<std::int16_t>(scaled + offsets[i]) >> kTintBits);
    level = level < 0 ? std::int16_t{0} : level;
    level = level > 255 ? std::int16_t{255} : level;
    above[i] = static_cast<std::uint16_t>((above[i] & 255) | level << 8);
    own[i] = static_cast<std::uint16_t>((own[i] & 0xFF00) | level);
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
