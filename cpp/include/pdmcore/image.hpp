#pragma once

#include <cstddef>
#include <cstdint>

#include "pdmcore/export.h"

namespace pdmcore {

/// In NV12, NV21 and I420, the chroma follows the last row of luma, with the same padding. If it
/// lies elsewhere, set the view's `chroma` afterwards.
enum class PixelFormat { kGrey, kYuyv, kBgr, kRgb, kBgra, kRgba, kNv12, kNv21, kI420, kUyvy };

/// How a YUV image codes its colours.
enum class YuvMatrix { kBt601, kBt709 };

/// The colour of a YUV image: bytes at half of its width. The defaults suit most cameras.
struct Chroma {
  const std::uint8_t* u = nullptr;  ///< null if the image is not YUV
  const std::uint8_t* v = nullptr;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t pixel_stride = 1;
  int rows = 2;  ///< of the image, to each row of these: 1 or 2
  YuvMatrix matrix = YuvMatrix::kBt601;
  bool full_range = false;
};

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
/// negative. A grey image has all three channel offsets equal, and so has the luma of a YUV image.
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
  Chroma chroma{};
};

inline namespace PDMCORE_ABI {

/// Views a camera buffer. A `row_stride` of 0 means rows with no padding.
/// Throws Error if a row does not fit in the stride, or the range is empty.
PDMCORE_API ImageView view(const void* pixels, int width, int height, PixelFormat format,
                           std::ptrdiff_t row_stride = 0, const ValueRange& range = {});

}  // namespace PDMCORE_ABI
}  // namespace pdmcore
