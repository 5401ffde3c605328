// A square map of bytes inside a border one pixel wide, which convolutions read as their padding.
#pragma once

#include "simd/matrix.hpp"

namespace pdmcore {

class ByteMap {
 public:
  static constexpr int kBorder = 1;

  ByteMap() = default;
  /// The border keeps the value `blank` for good. A few more bytes may be read after the last row.
  ByteMap(int side, int channels, std::uint8_t blank)
      : side_(side),
        channels_(channels),
        values_(static_cast<std::size_t>(stride()) * (side + 2 * kBorder) + kLanes, blank) {}

  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] int stride() const { return (side_ + 2 * kBorder) * channels_; }

  /// A pixel's channels. `x` and `y` may lie in the border.
  std::uint8_t* at(int x, int y) { return values_.data() + offset(x, y); }
  [[nodiscard]] const std::uint8_t* at(int x, int y) const { return values_.data() + offset(x, y); }

 private:
  [[nodiscard]] int offset(int x, int y) const {
    return (y + kBorder) * stride() + (x + kBorder) * channels_;
  }

  int side_ = 0;
  int channels_ = 0;
  Buffer<std::uint8_t> values_;
};

}  // namespace pdmcore
