#pragma once

#include <cstddef>
#include <cstdint>

#include "pdmcore/export.h"

namespace pdmcore {

/// For NV12, I420 and other planar formats, pass the Y plane as kGrey.
enum class PixelFormat { kGrey, kYuyv, kBgr, kRgb, kBgra, kRgba };

/// The type of each value of a pixel, in the machine's own byte order.
enum class Depth { kUint8, kUint16, kInt16, kFloat32, kFloat64 };

/// What a pixel's values mean. Deep ones are read as 256 grey levels from `black` to `white`, and
/// NaN as black. Bytes are read as they are.
struct ValueRange {
  Depth depth = Depth::kUint8;
  double black = 0;
  double white = 255;
};

/// The longest side of an image, in pixels.
inline constexpr int kMaxImageSide = 1 << 17;

/// Somebody else's pixels, read in place. Strides and offsets are in bytes, and may be
/// negative. A grey image has all three channel offsets equal.
struct ImageView {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t pixel_stride = 1;
  std::ptrdiff_t blue = 0;
  std::ptrdiff_t green = 0;
  std::ptrdiff_t red = 0;
  ValueRange range{};
};

/// Views a camera buffer. A `row_stride` of 0 means rows with no padding.
/// Throws Error if a row does not fit in the stride, or the range is empty.
PDMCORE_API ImageView view(const void* pixels, int width, int height, PixelFormat format,
                           std::ptrdiff_t row_stride = 0, const ValueRange& range = {});

}  // namespace pdmcore
