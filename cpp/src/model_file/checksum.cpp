#include "model_file/checksum.hpp"

#include <array>
#include <cstring>

namespace pdmcore {
namespace {

// zlib's, with its bits reversed.
constexpr std::uint32_t kPolynomial = 0xEDB88320;

// Table k advances a byte's remainder over k further bytes, so eight bytes go in one step.
constexpr auto kTables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        const bool odd = (remainder & 1) != 0;
        remainder >>= 1;
        if (odd) remainder ^= kPolynomial;
      }
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t crc32(std::string_view bytes, std::uint32_t crc) {
  crc = ~crc;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    word ^= crc;
    crc = 0;
    for (int k = 0; k < 8; ++k) crc ^= kTables[7 - k][(word >> (8 * k)) & 255];
  }
  for (const char byte : bytes) {
    crc = (crc >> 8) ^ kTables[0][(crc ^ static_cast<std::uint8_t>(byte)) & 255];
  }
  return ~crc;
}

}  // namespace pdmcore
