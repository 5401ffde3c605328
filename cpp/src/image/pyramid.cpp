#include "image/pyramid.hpp"

#include <bit>
#include <utility>

#include "base/require.hpp"
#include "image/deep.hpp"
#include "image/masks.hpp"

namespace pdmcore {
namespace {

// Samples lie from 0.75 to 1.5 plane pixels apart. Nearer 2 they would alias, on a larger plane.
// Frozen by format version 1, as is the choice of levels that may be rough.
constexpr float kLeastStep = 0.75F;
// Fixed-point positions stray less than this from the floats that a request is given, in pixels.
constexpr float kRounding = 0.05F;

}  // namespace

// Turning a square widens it by up to √2.
Pyramid::Pyramid(int samples, int planes)
    : capacity_(std::min(static_cast<int>(static_cast<float>(samples) * 2 * kLeastStep * 1.42F) + 8,
                         kMaxSide)) {
  for (int i = 0; i < planes; ++i) planes_[i].resize(storage(capacity_, capacity_));
}

void Pyramid::look_at(const ImageView& image) {
  require(image.pixels != nullptr && image.width > 0 && image.height > 0, "the image is empty");
  require(image.width <= kMaxImageSide && image.height <= kMaxImageSide,
          "the image has a side longer than 131072 pixels");
  check_range(image.range);
  const Chroma& chroma = image.chroma;
  require(
      chroma.u == nullptr || (chroma.v != nullptr && image.range.depth == Depth::kUint8 &&
                              (chroma.rows == 1 || chroma.rows == 2)),
      "a YUV image needs both u and v, in bytes, with one or two of its rows to each of theirs");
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

// Room to spare costs nothing until it is read, and lets a shape move without leaving the level.
Pyramid::Range Pyramid::widened(Range range, int limit) const {
  const int spare = std::min(kTileColumns, (capacity_ - range.size()) / 2);
  return {std::max(range.begin - spare, 0), std::min(range.end + spare, limit)};
}

void Pyramid::add(int factor, int planes, Detail detail, Range columns, Range rows) {
  const std::size_t size = storage(columns.size(), rows.size());
  if (count_ == std::ssize(levels_) || used_ + size > planes_[0].size()) count_ = 0;
  if (count_ == 0) used_ = 0;
  current_ = count_++;
  Level& level = levels_[current_];
  level.factor = factor;
  level.planes = planes;
  level.detail = detail;
  level.columns = columns;
  level.rows = rows;
  level.downsampler = Downsampler(image_, factor, detail, columns.begin, rows.begin);
  level.to_plane = level.downsampler.to_image().inverse();
  level.offset = used_ + stride(columns.size());
  std::fill_n(level.made.begin(), level.bands(), 0);
  used_ += size;
}

void Pyramid::select(const Box& region, float spacing, int planes, Detail detail) {
  const auto shorter = static_cast<float>(std::min(image_.width, image_.height));
  const auto factor = static_cast<int>(
      std::bit_floor(static_cast<unsigned>(bounded(spacing / kLeastStep, 1, shorter))));
  // Coarse and fine steps often share the two finest levels, and the coarsest already read too few
  // of their pixels.
  if (detail == Detail::kRough && (factor <= 2 || factor > 8)) detail = Detail::kFull;
  const Range columns = range(region.left, region.right, factor, image_.width);
  const Range rows = range(region.top, region.bottom, factor, image_.height);
  for (current_ = count_ - 1; current_ >= 0; --current_) {
    const Level& level = levels_[current_];
    if (level.factor == factor && level.planes == planes && level.detail == detail &&
        level.columns.holds(columns) && level.rows.holds(rows)) {
      return;
    }
  }
  add(factor, planes, detail, widened(columns, image_.width / factor),
      widened(rows, image_.height / factor));
}

Plane Pyramid::plane(int index) const {
  const Level& level = levels_[current_];
  return {planes_[index].data() + level.offset, stride(level.columns.size()), level.columns.size(),
          level.rows.size()};
}

void Pyramid::request(const Box& box) {
  const Level& level = levels_[current_];
  const auto pixel = [](float position, Range range) {
    return static_cast<unsigned>(
        static_cast<int>(bounded(position, 0, static_cast<float>(range.size() - 1))));
  };
  const std::uint64_t tiles =
      bits_between(pixel(box.left - kRounding, level.columns) / kTileColumns,
                   pixel(box.right + 1 + kRounding, level.columns) / kTileColumns);
  const unsigned last = pixel(box.bottom + 1 + kRounding, level.rows) / kTileRows;
  for (unsigned band = pixel(box.top - kRounding, level.rows) / kTileRows; band <= last; ++band) {
    requested_[band] |= tiles;
  }
}

void Pyramid::fill(Deadline& deadline) {
  Level& level = levels_[current_];
  const int width = level.columns.size();
  std::array<std::uint16_t*, kColourPlanes> planes{};
  for (int i = 0; i < level.planes; ++i) planes[i] = planes_[i].data() + level.offset;
  for (int band = 0; band < level.bands(); ++band) {
    const std::uint64_t missing = std::exchange(requested_[band], 0) & ~level.made[band];
    if (missing == 0 || deadline.passed()) continue;
    const int row = band * kTileRows;
    for_each_run(missing, [&](int first, int count) {
      level.downsampler.reduce(std::span(planes).first(level.planes), first * kTileColumns,
                               std::min((first + count) * kTileColumns, width), row,
                               std::min(kTileRows, level.rows.size() - row), stride(width));
    });
    level.made[band] |= missing;
  }
}

}  // namespace pdmcore
