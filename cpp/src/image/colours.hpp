// Reading colours from YUV images, in place.
#pragma once

#include <array>

#include "pdmcore/image.hpp"
#include "simd/kernels.hpp"

namespace pdmcore {

/// From Y, U and V to the pyramid's planes: grey, blue and red. Each is luma × gain + an offset
/// that depends on the chroma, with kTintBits fractional bits.
class YuvColours {
 public:
  YuvColours() = default;
  explicit YuvColours(const ImageView& image);

  [[nodiscard]] bool has_chroma() const { return chroma_.u != nullptr; }
  [[nodiscard]] std::uint16_t gain() const { return gain_; }
  /// The offsets of `count` pixels of row `y`, from column `x` on and `step` apart. Each is written
  /// `copies` times, once or twice. `out` needs room for one more.
  void offsets(int x, int y, int step, int count, int copies,
               const std::array<std::int16_t*, 3>& out) const;
  /// One pixel's blue, green and red.
  [[nodiscard]] std::array<std::uint8_t, 3> at(int x, int y, std::uint8_t luma) const;

 private:
  Chroma chroma_;
  int width_ = 0;
  int height_ = 0;
  std::uint16_t gain_ = 0;
  // These have more fractional bits than the offsets.
  int black_ = 0;
  int blue_by_u_ = 0;
  int red_by_v_ = 0;
  int grey_by_u_ = 0;
  int grey_by_v_ = 0;
};

}  // namespace pdmcore
