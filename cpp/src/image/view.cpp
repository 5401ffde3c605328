#include "base/require.hpp"
#include "image/deep.hpp"

namespace pdmcore {

ImageView view(const void* pixels, int width, int height, PixelFormat format,
               std::ptrdiff_t row_stride, const ValueRange& range) {
  check_range(range);
  ImageView image{static_cast<const std::uint8_t*>(pixels), width, height};
  if (format == PixelFormat::kYuyv) {
    image.pixel_stride = 2;
  } else if (format != PixelFormat::kGrey) {
    const bool blue_first = format == PixelFormat::kBgr || format == PixelFormat::kBgra;
    image.pixel_stride = format == PixelFormat::kBgr || format == PixelFormat::kRgb ? 3 : 4;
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
  return image;
}

}  // namespace pdmcore
