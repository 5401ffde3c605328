#include "image/pyramid.hpp"

#include <bit>

#include "require.hpp"

namespace pdmcore {
namespace {

// Rows are too short for the processor's own prefetcher to get going, so ask for them this early.
constexpr int kRowsAhead = 3;

void prefetch([[maybe_unused]] const std::uint8_t* row, [[maybe_unused]] std::ptrdiff_t bytes) {
#ifdef __GNUC__
  for (std::ptrdiff_t i = 0; i < bytes; i += 64) __builtin_prefetch(row + i);
#endif
}

}  // namespace

// Samples lie less than 2 plane pixels apart, and turning a square widens it by up to √2.
Pyramid::Pyramid(int samples, int planes, int smooth_planes) : capacity_(3 * samples + 8) {
  const auto size = static_cast<std::size_t>(round_up(capacity_ + 1, 16)) * (capacity_ + 3);
  for (int i = 0; i < std::max(planes, smooth_planes); ++i) planes_[i].resize(size);
  for (int i = 0; i < smooth_planes; ++i) smooth_planes_[i].resize(size);
}

void Pyramid::look_at(const ImageView& image) {
  require(image.pixels != nullptr && image.width > 0 && image.height > 0, "the image is empty");
  require(image.width <= kMaxImageSide && image.height <= kMaxImageSide,
          "the image has a side longer than 131072 pixels");
  image_ = image;
  factor_ = 0;
}

Pyramid::Range Pyramid::range(float low, float high, int factor, int pixels) const {
  const int count = pixels / factor;
  const auto index = [&](float position) {
    return static_cast<int>(
        bounded(position / static_cast<float>(factor), 0, static_cast<float>(count - 1)));
  };
  const int begin = std::max(index(low) - 1, 0);
  return {begin, std::clamp(index(high) + 2, begin + 1, std::min(count, begin + capacity_))};
}

void Pyramid::prepare(const Box& region, float spacing, int planes, Deadline& deadline) {
  const auto shorter = static_cast<float>(std::min(image_.width, image_.height));
  const auto factor =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(bounded(spacing, 1, shorter))));
  const Range columns = range(region.left, region.right, factor, image_.width);
  const Range rows = range(region.top, region.bottom, factor, image_.height);
  if (factor != factor_ || !columns_.holds(columns) || !rows_.holds(rows)) {
    factor_ = factor;
    columns_ = columns;
    rows_ = rows;
    ready_ = 0;
    smoothed_ = 0;
    // The centre of the first pixel's taps. From a factor of 4 on, their rows lie half a pixel low.
    const auto size = static_cast<float>(factor);
    const Point first{size * static_cast<float>(columns.begin) + (size - 1) / 2,
                      size * static_cast<float>(rows.begin) + (factor < 4 ? size - 1 : size) / 2};
    to_plane_ = Pose{size, 0, first}.inverse();
  }
  while (ready_ < planes && reduce(ready_, deadline)) ++ready_;
}

void Pyramid::prepare_smooth(const Box& region, float spacing, int planes, Deadline& deadline) {
  prepare(grown(region, spacing), spacing, planes, deadline);
  while (smoothed_ < std::min(planes, ready_) && blur(smoothed_, deadline)) ++smoothed_;
}

// Row r of a buffer pairs the pixel rows r − 2 and r − 1. This adds the row after `last`.
void Pyramid::close(std::uint16_t* last) const {
  const int count = columns_.size();
  std::uint16_t* next = last + stride();
  for (int i = 0; i < count; ++i) next[i] = static_cast<std::uint16_t>((last[i] >> 8) * 0x101);
}

bool Pyramid::blur(int index, Deadline& deadline) {
  const Kernels& kernels = active_kernels();
  const std::uint16_t* pairs = plane(index).pairs;
  std::uint16_t* above = smooth_planes_[index].data();
  for (int row = 0; row < rows_.size(); ++row, pairs += stride(), above += stride()) {
    if (row % 16 == 0 && deadline.passed()) return false;
    kernels.blur_row(row > 0 ? pairs - stride() : pairs, pairs, above, columns_.size(), above + stride());
  }
  close(above);
  return true;
}

bool Pyramid::reduce(int index, Deadline& deadline) {
  const std::ptrdiff_t first = std::min({image_.blue, image_.green, image_.red});
  const std::ptrdiff_t last = std::max({image_.blue, image_.green, image_.red}) - first;
  const std::ptrdiff_t blue = image_.blue - first;
  const std::ptrdiff_t green = image_.green - first;
  const std::ptrdiff_t red = image_.red - first;
  const std::ptrdiff_t step = image_.pixel_stride;
  RowTaps taps{nullptr, nullptr, step, {blue, green, green, red}, factor_};
  if (index > 0) std::ranges::fill(taps.bytes, index == 1 ? blue : red);

  // From a factor of 8 on, the two rows' taps lie apart on a diagonal, which spreads them best.
  const int upper_column = columns_.begin * factor_ + (factor_ >= 8 ? factor_ / 4 - 2 : 0);
  const int lower_column = upper_column + (factor_ >= 8 ? factor_ / 2 : 0);
  const std::ptrdiff_t upper = first + factor_ / 4 * image_.row_stride + upper_column * step;
  const std::ptrdiff_t lower = first + 3 * factor_ / 4 * image_.row_stride + lower_column * step;

  // The vector kernel loads 16 bytes at a time, so it must stop short of the end of a row.
  const int count = columns_.size();
  int wide = 0;
  if (step <= 4 && last < step) {
    const std::ptrdiff_t room = (image_.width - 1 - lower_column) * step + last + 1 - 16;
    if (room >= 0) wide = static_cast<int>(std::min<std::ptrdiff_t>(count, room / (step * factor_) + 1));
    if (wide < 16) wide = 0;
  }

  const Kernels& kernels = active_kernels();
  const std::ptrdiff_t level_row = factor_ * image_.row_stride;
  const std::ptrdiff_t fetched = factor_ * step <= 64 ? wide * step * factor_ : 0;
  std::uint16_t* above = planes_[index].data();
  for (int row = rows_.begin; row < rows_.end; ++row, above += stride()) {
    if (row % 8 == 0 && deadline.passed()) return false;
    taps.upper = image_.pixels + (row * level_row + upper);
    taps.lower = image_.pixels + (row * level_row + lower);
    if (row + kRowsAhead < rows_.end) {
      prefetch(taps.upper + kRowsAhead * level_row, fetched);
      if (factor_ > 1) prefetch(taps.lower + kRowsAhead * level_row, fetched);
    }
    if (wide > 0) kernels.reduce_row(taps, above, wide, above + stride());
    if (wide < count) {
      taps.upper += wide * step * factor_;
      taps.lower += wide * step * factor_;
      kScalarKernels.reduce_row(taps, above + wide, count - wide, above + stride() + wide);
    }
  }
  close(above);
  return true;
}

}  // namespace pdmcore
