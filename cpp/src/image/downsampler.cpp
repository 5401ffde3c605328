#include "image/downsampler.hpp"

#include <algorithm>

#include "image/deep.hpp"

namespace pdmcore {

Downsampler::Downsampler(const ImageView& image, int factor, Detail detail, int column, int row)
    : range_(image.range) {
  const std::ptrdiff_t first = std::min({image.blue, image.green, image.red});
  const std::ptrdiff_t last = std::max({image.blue, image.green, image.red}) - first;
  const std::ptrdiff_t step = image.pixel_stride;
  // The rows are a block's first and middle ones. Finer levels read those again, and find them in
  // the cache. From a factor of 8 on, the two rows' taps lie on a diagonal, which spreads them
  // best. The taps are frozen by format version 1.
  const int upper = column * factor + (factor >= 8 ? factor / 4 - 2 : 0);
  const int lower = upper + (factor >= 8 ? factor / 2 : 0);
  const int below = detail == Detail::kFull ? factor / 2 : 0;
  const std::ptrdiff_t top = first + row * factor * image.row_stride;
  taps_ = {image.pixels + (top + upper * step),
           image.pixels + (top + below * image.row_stride + lower * step),
           factor * image.row_stride,
           step,
           {image.blue - first, image.green - first, image.green - first, image.red - first},
           factor};
  // A pixel lies at the centre of its taps.
  const auto side = static_cast<float>(factor);
  to_image_ = {side,
               0,
               {side * static_cast<float>(column) + (side - 1) / 2,
                side * static_cast<float>(row) + static_cast<float>(below) / 2}};

  // The vector kernel loads 16 bytes at a time, so it must stop short of the end of the image.
  // Between rows it may run on only if they follow each other with no gap.
  if (step > 4 || last >= step) return;
  const std::ptrdiff_t room = (image.width - 1 - lower) * step + last + 1 - 16;
  if (room >= 0) vector_columns_ = static_cast<int>(room / (step * factor)) + 1;
  if (image.row_stride == image.width * step) vector_rows_ = image.height / factor - 2 - row;
}

void Downsampler::reduce(int plane, int begin, int end, int row, int rows, std::uint16_t* pairs,
                         int stride) const {
  Taps taps = taps_;
  if (plane > 0) std::ranges::fill(taps.bytes, taps_.bytes[plane == 1 ? 0 : 3]);
  const auto from = [&](int column) -> const Taps& {
    const std::ptrdiff_t offset = row * taps.row_step + column * taps.factor * taps.pixel_stride;
    taps.upper = taps_.upper + offset;
    taps.lower = taps_.lower + offset;
    return taps;
  };
  std::uint16_t* out = pairs + row * stride;
  if (range_.depth != Depth::kUint8) {
    const int first = std::max(std::min(begin, end - kReducedAtOnce), 0);
    return reduce_deep(from(first), range_, end - first, rows, out + first, stride);
  }
  int done = row + rows <= vector_rows_ ? end : std::min(end, vector_columns_);
  if (done < kReducedAtOnce || done <= begin) {
    done = begin;
  } else {
    const int first = std::min(begin, done - kReducedAtOnce);
    active_kernels().reduce(from(first), done - first, rows, out + first, stride);
  }
  if (done < end) kScalarKernels.reduce(from(done), end - done, rows, out + done, stride);
}

}  // namespace pdmcore
