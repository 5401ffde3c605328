#include "image/colours.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace pdmcore {
namespace {

constexpr int kSpareBits = 8;
constexpr int kNoChroma = 128;
// In the limited range, luma spans 219 levels from 16, and chroma 224.
constexpr float kLimitedBlack = 16;
constexpr float kLimitedLuma = 219;
constexpr float kLimitedChroma = 224;

int fixed_point(float value, int bits) {
  return static_cast<int>(std::lround(value * static_cast<float>(1 << bits)));
}

void write_twice(int value, std::int16_t* out) {
  const std::uint32_t pair = static_cast<std::uint16_t>(value >> kSpareBits) * 0x10001U;
  std::memcpy(out, &pair, sizeof pair);
}

}  // namespace

YuvColours::YuvColours(const ImageView& image)
    : chroma_(image.chroma), width_(image.width), height_(image.height) {
  // The shares of red and blue in luma (ITU-T H.273).
  const bool is_709 = chroma_.matrix == YuvMatrix::kBt709;
  const float red = is_709 ? 0.2126F : 0.299F;
  const float blue = is_709 ? 0.0722F : 0.114F;
  const float green = 1 - red - blue;
  const float chroma_gain = chroma_.full_range ? 1 : 255 / kLimitedChroma;
  const float blue_by_u = 2 * (1 - blue) * chroma_gain;
  const float red_by_v = 2 * (1 - red) * chroma_gain;

  constexpr int kBits = kTintBits + kSpareBits;
  gain_ = fixed_point(chroma_.full_range ? 1 : 255 / kLimitedLuma, kTintBits);
  const float black = chroma_.full_range ? 0 : kLimitedBlack * static_cast<float>(gain_);
  black_ = fixed_point(0.5F, kBits) - fixed_point(black, kSpareBits);
  blue_by_u_ = fixed_point(blue_by_u, kBits);
  red_by_v_ = fixed_point(red_by_v, kBits);
  // Grey is (blue + 2 × green + red) / 4.
  grey_by_u_ = fixed_point(blue_by_u * (1 - 2 * blue / green) / 4, kBits);
  grey_by_v_ = fixed_point(red_by_v * (1 - 2 * red / green) / 4, kBits);
}

void YuvColours::offsets(int x, int y, int step, int count, int copies,
                         const std::array<std::int16_t*, 3>& out) const {
  const YuvColours own = *this;  // a copy, which the output cannot alias
  const auto [grey, blue, red] = out;
  const std::ptrdiff_t row = std::min(y, height_ - 1) / chroma_.rows * chroma_.row_stride;
  for (int i = 0; i < count; ++i, x += step) {
    const std::ptrdiff_t at = row + (std::min(x, own.width_ - 1) >> 1) * own.chroma_.pixel_stride;
    const int u = own.chroma_.u[at] - kNoChroma;
    const int v = own.chroma_.v[at] - kNoChroma;
    write_twice(own.black_ + own.grey_by_u_ * u + own.grey_by_v_ * v, grey + copies * i);
    write_twice(own.black_ + own.blue_by_u_ * u, blue + copies * i);
    write_twice(own.black_ + own.red_by_v_ * v, red + copies * i);
  }
}

std::array<std::uint8_t, 3> YuvColours::at(int x, int y, std::uint8_t luma) const {
  std::int16_t grey[2];
  std::int16_t blue[2];
  std::int16_t red[2];
  offsets(x, y, 0, 1, 1, {grey, blue, red});
  const auto level = [&](int offset) {
    return static_cast<std::uint8_t>(std::clamp((luma * gain_ + offset) >> kTintBits, 0, 255));
  };
  return {level(blue[0]), level((4 * grey[0] - blue[0] - red[0]) / 2), level(red[0])};
}

}  // namespace pdmcore
