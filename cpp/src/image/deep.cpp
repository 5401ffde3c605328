#include "image/deep.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/require.hpp"

namespace pdmcore {
namespace {

// `Kernels::reduce` reads at most this many pixels of a row for each output.
constexpr int kMostTaps = 4;
// `Kernels::reduce` takes pixels of at most this many values.
constexpr int kMostValues = 4;
constexpr int kColours = 3;
// Source pixels are converted in strips of this many values by this many output rows.
constexpr int kStripValues = 1024;
constexpr int kStripRows = 8;
// The kernel reads a little past a row's end.
constexpr int kStripStride = kStripValues + 64;

// Turns the source pixels behind a run of outputs into bytes. Where the values of a row follow each
// other, the whole run is converted as it lies. Otherwise the taps are first picked out of it.
class RowConverter {
 public:
  RowConverter(const Taps& taps, const ValueRange& range)
      : source_(taps), range_(range), size_(size_of(range.depth)), layout_(taps) {
    const auto within_pixel = [&](std::ptrdiff_t at) {
      return at % size_ == 0 && at < taps.pixel_stride;
    };
    const std::ptrdiff_t values = taps.pixel_stride / size_;
    is_dense_ = taps.pixel_stride % size_ == 0 && values <= kMostValues &&
                std::ranges::all_of(taps.bytes, within_pixel) &&
                kReducedAtOnce * taps.factor * values <= kStripValues;
    if (is_dense_) {
      layout_.pixel_stride = values;
      for (std::ptrdiff_t& at : layout_.bytes) at /= size_;
    } else {
      layout_ = {nullptr, nullptr, 0, kColours, {0, 1, 1, 2}, std::min(taps.factor, kMostTaps)};
    }
  }

  /// The pixel stride, channels and factor of the bytes.
  [[nodiscard]] const Taps& layout() const { return layout_; }
  /// How many outputs a strip serves: whole vectors of them.
  [[nodiscard]] int most_columns() const {
    const auto fitting = static_cast<int>(kStripValues / (layout_.factor * layout_.pixel_stride));
    return fitting / kReducedAtOnce * kReducedAtOnce;
  }

  /// Converts `rows` rows, from the one at `first`, to every other row of a strip.
  void convert(const std::uint8_t* first, int columns, int rows, std::uint8_t* out) const {
    if (!is_dense_) {
      for (int row = 0; row < rows; ++row) {
        pick_and_convert(first + row * source_.row_step, columns, out + row * 2 * kStripStride);
      }
      return;
    }
    const int last_pixel = (columns - 1) * source_.factor + std::min(source_.factor, kMostTaps) - 1;
    const auto count = last_pixel * layout_.pixel_stride + std::ranges::max(layout_.bytes) + 1;
    active_kernels().convert(
        {range_, first, source_.row_step, static_cast<int>(count), rows, out, 2 * kStripStride});
  }

 private:
  template <int kSize>
  int pick(const std::uint8_t* row, int columns, std::uint8_t* to) const {
    const std::ptrdiff_t colours[kColours] = {source_.bytes[0], source_.bytes[1], source_.bytes[3]};
    for (std::ptrdiff_t column = 0; column < columns; ++column) {
      for (int tap = 0; tap < layout_.factor; ++tap) {
        const std::uint8_t* pixel = row + (column * source_.factor + tap) * source_.pixel_stride;
        for (const std::ptrdiff_t colour : colours) {
          std::memcpy(to, pixel + colour, kSize);
          to += kSize;
        }
      }
    }
    return columns * layout_.factor * kColours;
  }

  void pick_and_convert(const std::uint8_t* row, int columns, std::uint8_t* out) const {
    alignas(double) std::uint8_t picked[kStripValues * sizeof(double)];
    int count = 0;
    if (size_ == 2) count = pick<2>(row, columns, picked);
    if (size_ == 4) count = pick<4>(row, columns, picked);
    if (size_ == 8) count = pick<8>(row, columns, picked);
    active_kernels().convert({range_, picked, 0, count, 1, out, 0});
  }

  Taps source_;
  ValueRange range_;
  int size_;
  Taps layout_;
  bool is_dense_;
};

}  // namespace

void check_range(const ValueRange& range) {
  if (range.depth == Depth::kUint8) return;
  require(range.depth > Depth::kUint8 && range.depth <= Depth::kFloat64,
          "the image's depth is not one of the known ones");
  require(range.white > range.black && std::isfinite(range.white - range.black),
          "the image's white must be above its black, and both must be finite");
}

std::uint8_t deep_grey_level(const ValueRange& range, const std::uint8_t* value) {
  std::uint8_t level = 0;
  kScalarKernels.convert({range, value, 0, 1, 1, &level, 0});
  return level;
}

void reduce_deep(const Taps& taps, const ValueRange& range, int columns, int rows,
                 std::uint16_t* out, int stride) {
  const RowConverter converter(taps, range);
  const Kernels& kernels = columns >= kReducedAtOnce ? active_kernels() : kScalarKernels;
  const bool two_rows = taps.lower != taps.upper;
  alignas(64) std::uint8_t strip[kStripRows][2][kStripStride];
  Taps bytes = converter.layout();
  bytes.upper = strip[0][0];
  bytes.lower = strip[0][two_rows ? 1 : 0];
  bytes.row_step = sizeof strip[0];

  const int width = converter.most_columns();
  for (int top = 0; top < rows; top += kStripRows) {
    const int height = std::min(kStripRows, rows - top);
    for (int done = 0; done < columns; done += width) {
      // A last strip that is too narrow for the kernel overlaps the one before it.
      const int left = std::min(done, std::max(columns - kReducedAtOnce, 0));
      const int count = std::min(width, columns - left);
      const std::ptrdiff_t at = top * taps.row_step + left * taps.factor * taps.pixel_stride;
      converter.convert(taps.upper + at, count, height, strip[0][0]);
      if (two_rows) converter.convert(taps.lower + at, count, height, strip[0][1]);
      kernels.reduce(bytes, count, height, out + top * stride + left, stride);
    }
  }
}

}  // namespace pdmcore
