// Reading deep images in place. An image is deep if its values are wider than bytes.
#pragma once

#include "pdmcore/image.hpp"
#include "simd/kernels.hpp"

namespace pdmcore {

/// The bytes in one value.
constexpr int size_of(Depth depth) {
  if (depth == Depth::kUint8) return 1;
  if (depth == Depth::kFloat32) return sizeof(float);
  if (depth == Depth::kFloat64) return sizeof(double);
  return sizeof(std::uint16_t);
}

/// Throws Error unless the depth is a known one, with a black and a white that make a range.
void check_range(const ValueRange& range);

/// The deep value at this address as a grey level.
std::uint8_t deep_grey_level(const ValueRange& range, const std::uint8_t* value);

/// The value at this address, of any depth, as a grey level.
inline std::uint8_t grey_level(const ImageView& image, const std::uint8_t* value) {
  return image.range.depth == Depth::kUint8 ? *value : deep_grey_level(image.range, value);
}

/// `Kernels::reduce`, for any layout of deep values. It turns the few source pixels that a plane
/// needs into bytes, so the result is that of converting the whole image first.
void reduce_deep(const Taps& taps, const ValueRange& range, int columns, int rows,
                 std::uint16_t* out, int stride);

}  // namespace pdmcore
