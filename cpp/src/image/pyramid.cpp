#include "image/pyramid.hpp"

#include <bit>

#include "require.hpp"

namespace pdmcore {
namespace {

// Samples lie from 0.75 to 1.5 plane pixels apart. Nearer 2 they would alias, on a larger plane.
constexpr float kLeastStep = 0.75F;
// Rows are too short for the processor's own prefetcher to get going, so ask for them this early.
constexpr int kRowsAhead = 4;

void prefetch([[maybe_unused]] const std::uint8_t* row, [[maybe_unused]] std::ptrdiff_t bytes) {
#ifdef __GNUC__
#pragma GCC unroll 4
  for (std::ptrdiff_t i = 0; i < bytes; i += 64) __builtin_prefetch(row + i);
#endif
}

// The last row has none below it, so it is paired with itself.
void close(const std::uint16_t* last, int count, std::uint16_t* out) {
  for (int i = 0; i < count; ++i) out[i] = static_cast<std::uint16_t>((last[i] >> 8) * 0x101);
}

}  // namespace

// Turning a square widens it by up to √2.
Pyramid::Pyramid(int samples, int planes, int smooth_planes)
    : capacity_(static_cast<int>(static_cast<float>(samples) * 2 * kLeastStep * 1.42F) + 8) {
  const std::size_t size = Level{1, {0, capacity_}, {0, capacity_}}.size();
  for (int i = 0; i < std::max(planes, smooth_planes); ++i) planes_[i].resize(size);
  for (int i = 0; i < smooth_planes; ++i) smooth_planes_[i].resize(size);
}

void Pyramid::look_at(const ImageView& image) {
  require(image.pixels != nullptr && image.width > 0 && image.height > 0, "the image is empty");
  require(image.width <= kMaxImageSide && image.height <= kMaxImageSide,
          "the image has a side longer than 131072 pixels");
  image_ = image;
  count_ = 0;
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

Plane Pyramid::view(const Buffer<std::uint16_t>& pairs) const {
  const Level& level = levels_[current_];
  return {pairs.data() + level.offset + 2 * level.stride(), level.stride(), level.columns.size(),
          level.rows.size()};
}

void Pyramid::add(Level level) {
  if (count_ > 0) level.offset = levels_[count_ - 1].offset + levels_[count_ - 1].size();
  if (count_ == std::ssize(levels_) || level.offset + level.size() > planes_[0].size()) {
    count_ = 0;
    level.offset = 0;
  }
  // The centre of the first pixel's taps.
  const auto size = static_cast<float>(level.factor);
  const Point first{
      size * static_cast<float>(level.columns.begin) + (size - 1) / 2,
      size * static_cast<float>(level.rows.begin) + (level.factor > 1 ? size / 4 : 0)};
  level.to_plane = Pose{size, 0, first}.inverse();
  current_ = count_++;
  levels_[current_] = level;
}

void Pyramid::prepare(const Box& region, float spacing, int planes, Deadline& deadline) {
  const auto shorter = static_cast<float>(std::min(image_.width, image_.height));
  const auto factor = static_cast<int>(
      std::bit_floor(static_cast<unsigned>(bounded(spacing / kLeastStep, 1, shorter))));
  const Range columns = range(region.left, region.right, factor, image_.width);
  const Range rows = range(region.top, region.bottom, factor, image_.height);
  for (current_ = count_ - 1; current_ >= 0; --current_) {
    const Level& level = levels_[current_];
    if (level.factor == factor && level.columns.holds(columns) && level.rows.holds(rows)) break;
  }
  if (current_ < 0) add({factor, columns, rows});
  Level& level = levels_[current_];
  while (level.ready < planes && reduce(level, deadline)) ++level.ready;
}

void Pyramid::prepare_smooth(const Box& region, float spacing, int planes, Deadline& deadline) {
  prepare(grown(region, 2 * spacing), spacing, planes, deadline);
  Level& level = levels_[current_];
  while (level.smoothed < std::min(planes, level.ready) && blur(level, deadline)) ++level.smoothed;
}

bool Pyramid::blur(const Level& level, Deadline& deadline) {
  const Kernels& kernels = active_kernels();
  const int stride = level.stride();
  const std::uint16_t* pairs = plane(level.smoothed).pairs;
  std::uint16_t* above = smooth_planes_[level.smoothed].data() + level.offset;
  for (int row = 0; row < level.rows.size(); ++row, pairs += stride, above += stride) {
    if (row % 16 == 0 && deadline.passed()) return false;
    kernels.blur_row(row > 0 ? pairs - stride : pairs, pairs, above, level.columns.size(),
                     above + stride);
  }
  close(above, level.columns.size(), above + stride);
  return true;
}

bool Pyramid::reduce(const Level& level, Deadline& deadline) {
  const int factor = level.factor;
  const std::ptrdiff_t first = std::min({image_.blue, image_.green, image_.red});
  const std::ptrdiff_t last = std::max({image_.blue, image_.green, image_.red}) - first;
  const std::ptrdiff_t blue = image_.blue - first;
  const std::ptrdiff_t green = image_.green - first;
  const std::ptrdiff_t red = image_.red - first;
  const std::ptrdiff_t step = image_.pixel_stride;
  RowTaps taps{nullptr, nullptr, step, {blue, green, green, red}, factor};
  if (level.ready > 0) std::ranges::fill(taps.bytes, level.ready == 1 ? blue : red);

  // The rows are a block's first and middle ones. Finer levels read those again, and find them in
  // the cache. From a factor of 8 on, the two rows' taps lie on a diagonal, which spreads them
  // best.
  const int upper_column = level.columns.begin * factor + (factor >= 8 ? factor / 4 - 2 : 0);
  const int lower_column = upper_column + (factor >= 8 ? factor / 2 : 0);
  const std::ptrdiff_t upper = first + upper_column * step;
  const std::ptrdiff_t lower = first + factor / 2 * image_.row_stride + lower_column * step;

  // The vector kernel loads 16 bytes at a time, so it must stop short of the end of the image.
  // Between rows it may run on only if they follow each other with no gap.
  const int count = level.columns.size();
  const bool packed = step <= 4 && last < step;
  const std::ptrdiff_t room = (image_.width - 1 - lower_column) * step + last + 1 - 16;
  const auto within = static_cast<int>(
      packed && room >= 0 ? std::min<std::ptrdiff_t>(count, room / (step * factor) + 1) : 0);
  const int unbroken =
      packed && image_.row_stride == image_.width * step ? image_.height / factor - 2 : 0;

  const Kernels& kernels = active_kernels();
  const int stride = level.stride();
  const std::ptrdiff_t level_row = factor * image_.row_stride;
  const std::ptrdiff_t fetched = packed && factor * step <= 64 ? count * step * factor : 0;
  std::uint16_t* above = planes_[level.ready].data() + level.offset;
  for (int row = level.rows.begin; row < level.rows.end; ++row, above += stride) {
    if (row % 8 == 0 && deadline.passed()) return false;
    taps.upper = image_.pixels + (row * level_row + upper);
    taps.lower = image_.pixels + (row * level_row + lower);
    if (row + kRowsAhead < level.rows.end) {
      prefetch(taps.upper + kRowsAhead * level_row, fetched);
      if (factor > 1) prefetch(taps.lower + kRowsAhead * level_row, fetched);
    }
    int done = row < unbroken ? count : within;
    if (done < 16) done = 0;
    if (done > 0) kernels.reduce_row(taps, above, done, above + stride);
    if (done < count) {
      taps.upper += done * step * factor;
      taps.lower += done * step * factor;
      kScalarKernels.reduce_row(taps, above + done, count - done, above + stride + done);
    }
  }
  close(above, count, above + stride);
  return true;
}

}  // namespace pdmcore
