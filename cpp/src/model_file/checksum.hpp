#pragma once

#include <cstdint>
#include <string_view>

namespace pdmcore {

/// The CRC-32 of zlib, continued from `crc`.
std::uint32_t crc32(std::string_view bytes, std::uint32_t crc = 0);

}  // namespace pdmcore
