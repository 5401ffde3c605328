#include "parts/template_detector.hpp"

namespace pdmcore {
namespace {

// The most cells along a side of the template.
constexpr int kMaxTemplateSide = 48;
// The most windows along a side of a block, which keeps the block's cells in the L2 cache.
constexpr int kMaxBlockSide = 64;
// A cell is two samples wide. With under 0.8 pixels to a sample there is nothing more to see.
constexpr float kMinPixelsPerCell = 1.6F;
// A grid needs this many cells before the first one that is read, and one more after the last.
constexpr int kGridBorder = OrientationGrid::kCellReach - 1;
// The kernels work in whole blocks of cells, so a grid has room for this many more a side.
constexpr int kSpareCells = 8;
// The work of making one cell, measured on 720p frames that are not in the cache.
constexpr Work kWorkPerCell = 0.03F;
// The work of one product of a feature and a weight, measured on the same frames.
constexpr Work kWorkPerProduct = 1e-5F;
// In radians: beyond this, a tilt would be another orientation.
constexpr float kMaxTilt = 1;

Point read_corner(const Tensors& tensors) {
  const std::vector<float> corner = tensors.floats("corner", {2}, -1e2F, 1e2F);
  return {corner[0], corner[1]};
}

}  // namespace

TemplateDetector::TemplateDetector(const Tensors& tensors, const ShapeSpace& space,
                                   ScratchPlan& plan)
    : rows_(tensors.length("weights", 1, kMaxTemplateSide)),
      columns_(tensors.integer("columns", 4, kMaxTemplateSide)),
      cells_per_unit_(
          tensors.number("scale", 4 / space.extent(), 2 * kMaxTemplateSide / space.extent()) / 2),
      contrast_floor_(tensors.number("floor", 1e-2F, 1e3F)),
      min_visible_size_(kMinPixelsPerCell * cells_per_unit_ * space.extent()),
      default_min_share_(tensors.number("least_share", 1e-3F, 1)),
      corner_(read_corner(tensors)),
      gain_(tensors.number("gain", 0, limits::kMagnitude)),
      bias_(tensors.number("bias", -limits::kMagnitude, limits::kMagnitude)),
      workspace_(plan.workspace<Workspace>()) {
  if (columns_ % 4 != 0) tensors.fail("columns", "must be a multiple of 4");
  if (tensors.has("tilt")) tilt_ = tensors.number("tilt", 0, kMaxTilt);
  const auto weights = tensors.bytes("weights", {rows_, columns_, kCellChannels});
  weights_.assign(weights.begin(), weights.end());

  const int side = kMaxBlockSide + std::max(rows_, columns_);
  plan.need_samples(2 * (side + 2 * OrientationGrid::kCellReach + kSpareCells));
  plan.need_positions(side * side);
  Workspace& work = plan[workspace_];
  make_room(work.x, side * side);
  make_room(work.y, side * side);
  make_room(work.cells, side * side * kCellChannels);
  make_room(work.sums, kMaxBlockSide * kMaxBlockSide);
}

int TemplateDetector::max_block_side() const { return kMaxBlockSide; }

Work TemplateDetector::cost(const Block& block) const {
  const int cells =
      (block.columns + columns_ + 2 * kGridBorder) * (block.rows + rows_ + 2 * kGridBorder);
  const int products = block.columns * block.rows * size();
  return kWorkPerCell * static_cast<float>(cells) + kWorkPerProduct * static_cast<float>(products);
}

std::span<const std::uint8_t> TemplateDetector::sample(Scratch& scratch, const Block& block) const {
  Workspace& work = scratch[workspace_];
  const int width = block.columns + columns_ - 1;
  const int height = block.rows + rows_ - 1;
  const Point origin = corner_ - Point{kGridBorder, kGridBorder} * spacing();
  scratch.grid.place(block.first * Pose{spacing(), 0, origin}, width + 2 * kGridBorder + 1,
                     height + 2 * kGridBorder + 1);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      work.x[y * width + x] = static_cast<float>(x + kGridBorder);
      work.y[y * width + x] = static_cast<float>(y + kGridBorder);
    }
  }
  scratch.grid.orient(scratch.pyramid, work.x.data(), work.y.data(), width * height,
                      contrast_floor_, scratch.deadline, work.cells.data());
  return std::span(work.cells).first(width * height * kCellChannels);
}

void TemplateDetector::scan(Scratch& scratch, const Block& block, Shortlist& shortlist) const {
  const std::span<const std::uint8_t> cells = sample(scratch, block);
  const int stride = (block.columns + columns_ - 1) * kCellChannels;
  std::int32_t* sums = scratch[workspace_].sums.data();
  const Kernels& kernels = active_kernels();
  for (int y = 0; y < block.rows; ++y) {
    if (scratch.deadline.passed()) return;
    kernels.correlate(weights_.data(), rows_, columns_ * kCellChannels, &cells[y * stride], stride,
                      block.columns, &sums[y * kMaxBlockSide]);
  }
  offer_peaks(sums, block, shortlist);
}

// Of equal neighbours, the one above or to the left is the peak.
void TemplateDetector::offer_peaks(const std::int32_t* sums, const Block& block,
                                   Shortlist& shortlist) const {
  for (int y = 0; y < block.rows; ++y) {
    for (int x = 0; x < block.columns; ++x) {
      const std::int32_t* sum = &sums[y * kMaxBlockSide + x];
      const float score = gain_ * static_cast<float>(*sum) + bias_;
      if (!shortlist.wants(score)) continue;
      if (x > 0 && sum[-1] >= *sum) continue;
      if (y > 0 && sum[-kMaxBlockSide] >= *sum) continue;
      if (x + 1 < block.columns && sum[1] > *sum) continue;
      if (y + 1 < block.rows && sum[kMaxBlockSide] > *sum) continue;
      const Point offset = Point{static_cast<float>(x), static_cast<float>(y)} * spacing();
      shortlist.offer({.pose = block.first * Pose{1, 0, offset}, .score = score});
    }
  }
}

}  // namespace pdmcore
