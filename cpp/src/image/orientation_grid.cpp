#include "image/orientation_grid.hpp"

#include "image/masks.hpp"

namespace pdmcore {
namespace {

// These decide which cells a trained part sees, so all are frozen by format version 1.

// A grid is kept while its rotation (radians) and relative scale are this near the pose's.
// A descriptor's outer cells are then out by a third of a sample at most.
constexpr float kPoseTolerance = 0.08F;
// Spare cells round a new grid, so that the next step's points still fall inside it. A whole block
// of them costs nothing until it is read.
constexpr float kMarginCells = 4.5F;
// Grids below this share of the model's finest scale are made from rough levels.
constexpr float kRoughBelow = 0.7F;
// A cell's channels sum to about this for a gradient of one grey level.
constexpr float kCellSumPerGreyLevel = 160;
constexpr int kDescriptorCells = kDescriptorSize / kCellChannels;

// Fetching rows is a fit's largest cost, so models from format version 2 on skip every second one.
// That adds at most 1.5% to the error on clean pictures, and 4% on noisy ones.
// The two limits below are frozen by that version.

// A model that skips rows does so while its samples are fewer than this many pixels apart.
// Further apart, one row would stand for 16 or more.
constexpr float kSparseBelow = 12;
// Rows are skipped at any spacing if even the finest samples are this many pixels apart.
// Nearly all the time then goes in fetching rows.
constexpr float kVeryLargeFrom = 6;

}  // namespace

OrientationGrid::OrientationGrid(int cells, int positions, float finest, bool skips_rows)
    : capacity_(std::clamp(round_up(cells, kBlock), 16, kMaxCells)),
      finest_(finest),
      skips_rows_(skips_rows),
      samples_(static_cast<std::size_t>(2 * capacity_ + 32) * (2 * capacity_ + 2)),
      cells_(static_cast<std::size_t>(capacity_ + 8) * (capacity_ + 3) * kCellChannels),
      blurred_(cells_.size()),
      taps_(positions) {}

void OrientationGrid::place(const Pose& frame, int columns, int rows) {
  frame_ = frame;
  to_cells_ = frame.inverse();
  scale_ = 0;
  columns_ = std::clamp(columns, 2 * kDescriptorReach + 1, capacity_);
  rows_ = std::clamp(rows, 2 * kDescriptorReach + 1, capacity_);
  std::fill_n(sampled_.begin(), bands(), 0);
}

void OrientationGrid::follow(const Pose& pose, float scale, std::span<const Point> points,
                             float reach) {
  const Pose frame = pose * Pose{2 / scale, 0, {}};
  if (scale == scale_) {
    const Pose change = to_cells_ * frame;
    const Box box = grown(bounds(points, to_cells_), reach);
    if (!change.mirrored && length({change.a - 1, change.b}) < kPoseTolerance && box.left >= -1 &&
        box.top >= -1 && box.right < static_cast<float>(columns_) &&
        box.bottom < static_cast<float>(rows_)) {
      return;
    }
  }
  const Box box = grown(bounds(points, frame.inverse()), reach + kMarginCells);
  const auto cells = [](float extent) { return static_cast<int>(bounded(extent, 0, kMaxCells)); };
  place(frame * Pose{1, 0, {box.left + 1, box.top + 1}}, cells(box.size().x), cells(box.size().y));
  scale_ = scale;
}

template <int kReach>
void OrientationGrid::locate(const float* x, const float* y, int count, Masks& wanted) {
  const auto last_x = static_cast<float>(columns_ - 2 * kReach + 1) * 256 - 1;
  const auto last_y = static_cast<float>(rows_ - 2 * kReach + 1) * 256 - 1;
  CellTap* taps = taps_.data();
  for (int i = 0; i < count; ++i) {
    const auto fixed = [](float position, float last) {
      return static_cast<std::uint16_t>(
          static_cast<int>(bounded((position - (kReach - 1)) * 256, 0, last)));
    };
    taps[i] = {fixed(x[i], last_x), fixed(y[i], last_y)};
  }
  // For each band, the blocks where reads start: on its first row of cells, and on the others.
  std::array<std::array<std::uint64_t, 2>, std::tuple_size_v<Masks>> starts;
  std::fill_n(starts.begin(), bands(), std::array<std::uint64_t, 2>{});
  for (int i = 0; i < count; ++i) {
    const int row = taps[i].y / 256;
    starts[row / kBlock][row % kBlock == 0 ? 0 : 1] |= std::uint64_t{1}
                                                       << taps[i].x / (256 * kBlock);
  }
  // A read reaches this many blocks further. From a band's first row it reaches one band less.
  constexpr int kFurther = 2 * kReach / kBlock;
  const auto widened = [](std::uint64_t blocks) {
    return blocks | blocks << 1 | blocks << kFurther;
  };
  static_assert(kFurther == 1 || kFurther == 2);
  std::fill_n(wanted.begin(), bands() + 1, 0);
  for (int band = 0; band + kFurther <= bands(); ++band) {
    const std::uint64_t all = widened(starts[band][0] | starts[band][1]);
    for (int k = 0; k < kFurther; ++k) wanted[band + k] |= all;
    wanted[band + kFurther] |= widened(starts[band][1]);
  }
}

Detail OrientationGrid::detail(float spacing) const {
  if (scale_ <= 0) return Detail::kFull;
  const bool is_very_large = spacing * scale_ >= kVeryLargeFrom * finest_;
  if (skips_rows_ && (spacing < kSparseBelow || is_very_large)) return Detail::kSparse;
  return scale_ < kRoughBelow * finest_ ? Detail::kRough : Detail::kFull;
}

// Returns the map from samples to the plane.
Pose OrientationGrid::request(Pyramid& pyramid, const Masks& blocks) const {
  // A cell is centred between the middle two of the four samples that it reads each way.
  const Pose to_image = frame_ * Pose{0.5F, 0, {-0.75F, -0.75F}};
  const auto right = static_cast<float>(2 * columns_ + 1);
  const auto bottom = static_cast<float>(2 * rows_ + 1);
  const std::array<Point, 4> corners{{{0, 0}, {right, 0}, {0, bottom}, {right, bottom}}};
  pyramid.select(bounds(corners, to_image), to_image.scale(), 1, detail(to_image.scale()));

  const Pose to_plane = pyramid.to_plane() * to_image;
  const Point across = to_plane.turn({0.5F, 0});
  // The box round a long, slanted run would hold many pixels that are never read, so it is cut up.
  const auto longest = static_cast<int>(bounded(0.5F / std::abs(across.y), 3, 64));
  for (int band = 0; band < bands(); ++band) {
    const Point down = to_plane.turn({0, static_cast<float>(rows_in(band)) + 0.5F});
    const Point start = to_plane.apply({0, static_cast<float>(2 * kBlock * band)}) + down;
    for_each_run(blocks[band], [&](int first, int count) {
      for (const int end = first + count; first < end; first += longest) {
        const Point half = across * static_cast<float>(8 * std::min(longest, end - first) - 1);
        const Point centre = start + across * static_cast<float>(16 * first) + half;
        const Point reach{std::abs(half.x) + std::abs(down.x), std::abs(half.y) + std::abs(down.y)};
        pyramid.request(
            {centre.x - reach.x, centre.y - reach.y, centre.x + reach.x, centre.y + reach.y});
      }
    });
  }
  return to_plane;
}

// A band's first two rows of samples are the last two of the band above, which may have them.
void OrientationGrid::sample(const Grid& grid, int band, std::uint64_t blocks) {
  const auto rows_from = [&](int row, int rows, std::uint64_t some) {
    for_each_run(some, [&](int first, int count) {
      const Fixed start{grid.origin.x + grid.across.x * (8 * first) + grid.down.x * row,
                        grid.origin.y + grid.across.y * (8 * first) + grid.down.y * row};
      active_kernels().sample_grid(grid.plane, start, grid.across, grid.down, 8 * count, rows,
                                   &samples_[row * sample_stride() + 8 * first], sample_stride());
    });
  };
  rows_from(2 * kBlock * band, 2, band > 0 ? blocks & ~sampled_[band - 1] : blocks);
  rows_from(2 * kBlock * band + 2, 2 * rows_in(band), blocks);
  sampled_[band] |= blocks;
}

// The last cells of a block depend on the blocks after it. They are not read until those exist, and
// are made again when they do.
void OrientationGrid::bin(int band, std::uint64_t changed) {
  const int row = band * kBlock;
  for_each_run((changed | changed >> 1) & sampled_[band], [&](int first, int count) {
    active_kernels().bin_gradients(&samples_[2 * (row * sample_stride() + first * kBlock)],
                                   sample_stride(), (count + 1) / 2, rows_in(band),
                                   &cells_[cell_offset(band, first)], cell_stride());
  });
}

void OrientationGrid::blur(int band, std::uint64_t changed) {
  for_each_run((changed | changed >> 1) & sampled_[band], [&](int first, int count) {
    const int offset = cell_offset(band, first);
    active_kernels().blur_cells(&cells_[offset], cell_stride(), count, &blurred_[offset]);
  });
}

// Takes the wanted blocks, and leaves those among them that were new.
void OrientationGrid::compute(Pyramid& pyramid, Masks& blocks, Deadline& deadline) {
  std::uint64_t any = 0;
  for (int band = 0; band < bands(); ++band) {
    blocks[band] &= ~sampled_[band];
    any |= blocks[band];
  }
  if (any == 0) return;
  const Pose to_plane = request(pyramid, blocks);
  pyramid.fill(deadline);
  const Grid grid{pyramid.plane(0), to_fixed(to_plane.shift), to_fixed(to_plane.turn({1, 0})),
                  to_fixed(to_plane.turn({0, 1}))};
  // Band by band, so that each kernel finds its input in the nearest cache.
  for (int band = 0; band <= bands(); ++band) {
    if (deadline.passed()) return clear();
    if (blocks[band] != 0) {
      sample(grid, band, blocks[band]);
      bin(band, blocks[band]);
    }
    if (band > 0) blur(band - 1, blocks[band - 1] | blocks[band]);
  }
}

void OrientationGrid::describe(Pyramid& pyramid, const float* x, const float* y, int count,
                               float floor, Deadline& deadline, std::uint8_t* out) {
  Masks wanted;
  locate<kDescriptorReach>(x, y, count, wanted);
  compute(pyramid, wanted, deadline);
  if (deadline.passed()) return;
  active_kernels().describe(blurred_.data(), cell_stride(), taps_.data(), count,
                            floor * kDescriptorCells * kCellSumPerGreyLevel, out);
}

void OrientationGrid::orient(Pyramid& pyramid, const float* x, const float* y, int count,
                             float floor, Deadline& deadline, std::uint8_t* out) {
  Masks wanted;
  locate<kCellReach>(x, y, count, wanted);
  compute(pyramid, wanted, deadline);
  if (deadline.passed()) return;
  active_kernels().orient(blurred_.data(), cell_stride(), taps_.data(), count,
                          floor * kCellSumPerGreyLevel, out);
}

}  // namespace pdmcore
