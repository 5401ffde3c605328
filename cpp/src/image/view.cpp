#include "base/require.hpp"
#include "image/deep.hpp"

namespace pdmcore {
namespace {

// Packed pairs of pixels share their chroma. The planar formats have theirs after the luma.
void find_chroma(ImageView& image, PixelFormat format) {
  using enum PixelFormat;
  Chroma& chroma = image.chroma;
  if (format == kYuyv || format == kUyvy) {
    if (image.width % 2 != 0) return;  // The last pixel has only half of its chroma.
    const std::uint8_t* u = image.pixels + (format == kYuyv ? 1 : -1);
    chroma = {.u = u, .v = u + 2, .row_stride = image.row_stride, .pixel_stride = 4, .rows = 1};
    return;
  }
  require(image.row_stride > 0, "the rows of a planar format must run downwards");
  const std::uint8_t* first = image.pixels + image.row_stride * image.height;
  const std::ptrdiff_t half = (image.row_stride + 1) / 2;
  if (format == kI420) {
    chroma = {.u = first, .v = first + half * ((image.height + 1) / 2), .row_stride = half};
  } else {
    chroma = {.u = first, .v = first + 1, .row_stride = 2 * half, .pixel_stride = 2};
    if (format == kNv21) std::swap(chroma.u, chroma.v);
  }
}

}  // namespace

ImageView PDMCORE_ABI::view(const void* pixels, int width, int height, PixelFormat format,
                            std::ptrdiff_t row_stride, const ValueRange& range) {
  using enum PixelFormat;
  check_range(range);
  ImageView image{static_cast<const std::uint8_t*>(pixels), width, height};
  const bool is_yuv = format == kYuyv || format >= kNv12;
  if (format == kYuyv || format == kUyvy) {
    image.pixel_stride = 2;
  } else if (format != kGrey && !is_yuv) {
    const bool blue_first = format == kBgr || format == kBgra;
    image.pixel_stride = format == kBgr || format == kRgb ? 3 : 4;
    image.blue = blue_first ? 0 : 2;
    image.green = 1;
    image.red = blue_first ? 2 : 0;
  }
  image.range = range;
  for (std::ptrdiff_t* values : {&image.pixel_stride, &image.blue, &image.green, &image.red}) {
    *values *= size_of(range.depth);
  }
  const std::ptrdiff_t row = width * image.pixel_stride;
  image.row_stride = row_stride == 0 ? row : row_stride;
  require(image.row_stride >= row || image.row_stride <= -row,
          "the row stride is shorter than a row of pixels");
  if (!is_yuv || pixels == nullptr || width <= 0 || height <= 0) return image;
  if (format == kUyvy) image.pixels += size_of(range.depth);
  if (range.depth == Depth::kUint8) find_chroma(image, format);
  return image;
}

}  // namespace pdmcore
