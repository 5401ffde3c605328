#include "image/field.hpp"

#include <bit>

namespace pdmcore {
namespace {

// A grid is kept while its turn (radians) and relative scale are this near the pose's. A
// descriptor's outer cells are then out by a sixth of a sample at most.
constexpr float kPoseTolerance = 0.04F;
// Spare cells round a new grid, so that the next step's points still fall inside it.
constexpr float kSlack = 1;
// A cell's channels sum to about this for a gradient of one grey level.
constexpr float kCellSumPerGreyLevel = 160;

template <typename Visit>
void for_each_run(std::uint64_t bits, Visit visit) {
  while (bits != 0) {
    const int first = std::countr_zero(bits);
    visit(first, std::countr_one(bits >> first));
    bits &= bits + (std::uint64_t{1} << first);
  }
}

}  // namespace

Field::Field(int cells, int positions)
    : capacity_(std::clamp(round_up(cells, 8), 16, kMaxCells)),
      samples_(static_cast<std::size_t>(2 * capacity_ + 16) * (2 * capacity_ + 2)),
      cells_(static_cast<std::size_t>(capacity_) * capacity_ * kCellChannels),
      taps_(positions) {}

void Field::place(const Pose& frame, int columns, int rows) {
  frame_ = frame;
  to_cells_ = frame.inverse();
  scale_ = 0;
  columns_ = std::clamp(columns, 2 * kDescriptorReach + 1, capacity_);
  rows_ = std::clamp(rows, 2 * kDescriptorReach + 1, capacity_);
  std::fill_n(sampled_.begin(), rows_ + 1, 0);
  std::fill_n(binned_.begin(), rows_ + 1, 0);
}

void Field::follow(const Pose& pose, float scale, std::span<const Point> points, float reach) {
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
  const Box box = grown(bounds(points, frame.inverse()), reach + kSlack);
  const auto cells = [](float extent) { return static_cast<int>(bounded(extent, 0, kMaxCells)); };
  place(frame * Pose{1, 0, {box.left + 1, box.top + 1}}, cells(box.size().x), cells(box.size().y));
  scale_ = scale;
}

template <int kReach>
void Field::locate(const float* x, const float* y, int count, Masks& wanted) {
  // First note the blocks at each read's top row, then spread them over the rows below.
  std::fill_n(wanted.begin(), rows_ + 1, 0);
  const auto last_x = static_cast<float>(columns_ - 2 * kReach + 1) * 256 - 1;
  const auto last_y = static_cast<float>(rows_ - 2 * kReach + 1) * 256 - 1;
  for (int i = 0; i < count; ++i) {
    const auto fine_x = static_cast<int>(bounded((x[i] - (kReach - 1)) * 256, 0, last_x));
    const auto fine_y = static_cast<int>(bounded((y[i] - (kReach - 1)) * 256, 0, last_y));
    const int column = fine_x >> 8;
    const int row = fine_y >> 8;
    taps_[i] = {row * cell_stride() + column * kCellChannels,
                static_cast<std::uint16_t>(fine_x & 255), static_cast<std::uint16_t>(fine_y & 255)};
    wanted[row] |= std::uint64_t{1} << (column >> 3) * 2 |
                   std::uint64_t{1} << ((column + 2 * kReach - 1) >> 3) * 2;
  }
  for (int shift = 1; shift < 2 * kReach; shift *= 2) {
    for (int row = rows_ - 1; row >= shift; --row) wanted[row] |= wanted[row - shift];
  }
}

void Field::compute(Pyramid& pyramid, const Masks& wanted, Deadline& deadline) {
  // A cell is centred between the middle two of the four samples that it reads each way.
  const Pose samples_to_image = frame_ * Pose{0.5F, 0, {-0.75F, -0.75F}};
  const auto right = static_cast<float>(2 * columns_ + 1);
  const auto bottom = static_cast<float>(2 * rows_ + 1);
  const std::array<Point, 4> corners{{{0, 0}, {right, 0}, {0, bottom}, {right, bottom}}};
  pyramid.prepare(bounds(corners, samples_to_image), samples_to_image.scale(), 1, deadline);

  const Kernels& kernels = active_kernels();
  const Plane plane = pyramid.plane(0);
  const Pose to_plane = pyramid.to_plane() * samples_to_image;
  const Fixed origin = to_fixed(to_plane.shift);
  const Fixed across = to_fixed(to_plane.turn({1, 0}));
  const Fixed down = to_fixed(to_plane.turn({0, 1}));
  // The last block may overhang the grid. Its spare cells are never read, so need no samples.
  const std::uint64_t in_grid = ~std::uint64_t{0} >> (63 - (2 * columns_ + 1) / 8);
  std::uint64_t above = 0;  // the blocks to bin in the cell row above
  for (int row = 0; row <= rows_; ++row) {
    if (row % 4 == 0 && deadline.passed()) return clear();
    const std::uint64_t here = wanted[row] & ~binned_[row];
    const std::uint64_t blocks = above | here;
    const std::uint64_t missing = (blocks | blocks << 1 | blocks << 2) & in_grid & ~sampled_[row];
    std::int16_t* samples = samples_.data() + 2 * row * sample_stride();
    for_each_run(missing, [&](int first, int count) {
      const Fixed start{origin.x + across.x * (8 * first) + down.x * (2 * row),
                        origin.y + across.y * (8 * first) + down.y * (2 * row)};
      kernels.sample_grid(plane, start, across, down, 8 * count, 2, samples + 8 * first,
                          sample_stride());
    });
    sampled_[row] |= missing;
    above = here;
  }
  for (int row = 0; row < rows_; ++row) {
    if (row % 16 == 0 && deadline.passed()) return clear();
    const std::uint64_t blocks = wanted[row] & ~binned_[row];
    for_each_run(blocks | blocks << 1, [&](int first, int count) {
      kernels.bin_gradients(samples_.data() + 2 * row * sample_stride() + 8 * first,
                            sample_stride(), count / 2,
                            cells_.data() + row * cell_stride() + 4 * first * kCellChannels);
    });
    binned_[row] |= blocks;
  }
}

void Field::describe(Pyramid& pyramid, const float* x, const float* y, int count, float floor,
                     Deadline& deadline, std::uint8_t* out) {
  Masks wanted;
  locate<kDescriptorReach>(x, y, count, wanted);
  compute(pyramid, wanted, deadline);
  if (deadline.passed()) return;
  active_kernels().describe(cells_.data(), cell_stride(), taps_.data(), count,
                            floor * 9 * kCellSumPerGreyLevel, out);
}

void Field::orient(Pyramid& pyramid, const float* x, const float* y, int count, float floor,
                   Deadline& deadline, std::uint8_t* out) {
  Masks wanted;
  locate<kCellReach>(x, y, count, wanted);
  compute(pyramid, wanted, deadline);
  if (deadline.passed()) return;
  active_kernels().orient(cells_.data(), cell_stride(), taps_.data(), count,
                          floor * kCellSumPerGreyLevel, out);
}

}  // namespace pdmcore
