#include "image/downsampler.hpp"

#include <algorithm>

#include "image/deep.hpp"

namespace pdmcore {

Downsampler::Downsampler(const ImageView& image, int factor, Detail detail, int column, int row)
    : first_column_(column), first_row_(row), range_(image.range) {
  if (image.chroma.u != nullptr) colours_ = YuvColours(image);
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

void Downsampler::reduce(std::span<std::uint16_t* const> planes, int begin, int end, int row,
                         int rows, int stride) const {
  if (colours_.has_chroma() && planes.size() > 1)
    return reduce_yuv(planes, begin, end, row, rows, stride);
  for (int plane = 0; plane < std::ssize(planes); ++plane) {
    reduce_plane(plane, begin, end, row, rows, planes[plane] + row * stride, 0, stride);
  }
}

// The luma is reduced as any grey is. At the image's own size, four pixels share their chroma.
void Downsampler::reduce_yuv(std::span<std::uint16_t* const> planes, int begin, int end, int row,
                             int rows, int stride) const {
  constexpr int kMostColumns = 256;
  constexpr int kRoom = kMostColumns + kReducedAtOnce;
  std::uint16_t luma[kMostRows + 1][kRoom];
  std::int16_t offsets[3][kRoom];
  std::int16_t lower[3][kRoom];
  const int factor = taps_.factor;
  for (; begin < end; begin += kMostColumns) {
    const int count = std::min(end - begin, kMostColumns);
    reduce_plane(0, begin, begin + count, row, rows, luma[1], begin - kReducedAtOnce, kRoom);
    const int x = first_column_ + begin;
    const int odd = factor == 1 ? x % 2 : 0;
    const std::array<std::int16_t*, 3> out{offsets[0], offsets[1], offsets[2]};
    for (int i = 0; i < rows; ++i) {
      const int y = first_row_ + row + i;
      if (factor > 2) {
        // Two taps on a diagonal, in the rows that the luma is read from.
        colours_.offsets(x * factor + factor / 4, y * factor, factor, count, 1, out);
        colours_.offsets(x * factor + 3 * factor / 4, y * factor + factor / 2, factor, count, 1,
                         {lower[0], lower[1], lower[2]});
        for (int plane = 0; plane < 3; ++plane) {
          for (int at = 0; at < count; ++at) {
            out[plane][at] = static_cast<std::int16_t>((out[plane][at] + lower[plane][at]) / 2);
          }
        }
      } else if (factor == 2) {
        colours_.offsets(2 * x, 2 * y, 2, count, 1, out);
      } else if (i == 0 || y % 2 == 0) {
        colours_.offsets(x, y | 1, 2, (count + odd + 1) / 2, 2, out);
      }
      for (std::size_t plane = 0; plane < planes.size(); ++plane) {
        std::uint16_t* own = planes[plane] + (row + i) * stride + begin;
        active_kernels().tint(luma[i + 1] + kReducedAtOnce, colours_.gain(), offsets[plane] + odd,
                              count, own - stride, own);
      }
    }
  }
}

void Downsampler::reduce_plane(int plane, int begin, int end, int row, int rows, std::uint16_t* out,
                               int origin, int stride) const {
  Taps taps = taps_;
  if (plane > 0) std::ranges::fill(taps.bytes, taps_.bytes[plane == 1 ? 0 : 3]);
  const auto from = [&](int column) -> const Taps& {
    const std::ptrdiff_t offset = row * taps.row_step + column * taps.factor * taps.pixel_stride;
    taps.upper = taps_.upper + offset;
    taps.lower = taps_.lower + offset;
    return taps;
  };
  if (range_.depth != Depth::kUint8) {
    const int first = std::max(std::min(begin, end - kReducedAtOnce), 0);
    return reduce_deep(from(first), range_, end - first, rows, out + (first - origin), stride);
  }
  int done = row + rows <= vector_rows_ ? end : std::min(end, vector_columns_);
  if (done < kReducedAtOnce || done <= begin) {
    done = begin;
  } else {
    const int first = std::min(begin, done - kReducedAtOnce);
    active_kernels().reduce(from(first), done - first, rows, out + (first - origin), stride);
  }
  if (done < end)
    kScalarKernels.reduce(from(done), end - done, rows, out + (done - origin), stride);
}

}  // namespace pdmcore
