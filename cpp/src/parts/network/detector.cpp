#include "parts/network/detector.hpp"

namespace pdmcore {
namespace {

// A cell's outputs. The shift is in cells, and the direction is that of the object's x axis.
enum CellOutput : std::uint8_t {
  kScore,
  kShiftX,
  kShiftY,
  kLogSize,
  kDirectionX,
  kDirectionY,
  kMirrored
};

constexpr int kMaxTileSide = 256;
// With fewer pixels than this to a sample, there is nothing more to see.
constexpr float kMinPixelsPerSample = 0.8F;
// Measured on 720p frames: making one sample of a tile, and one multiply-add.
constexpr Work kWorkPerTileSample = 0.004F;
constexpr Work kWorkPerTileProduct = 1e-5F;
// No cell speaks for an object that is further from it, or further from its size, than this.
constexpr float kMaxCellShift = 2;
constexpr float kMaxLogSize = 1;

Graph::Map cells_of(const Graph& graph, const Tensors& tensors) {
  const Graph::Map cells = graph.head("cells").value_or(Graph::Map{});
  if (cells.channels != kLanes) tensors.fail("operations", "have no head of cells with 8 channels");
  return cells;
}

}  // namespace

NetworkDetector::NetworkDetector(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : side_(tensors.integer("side", kLanes, kMaxTileSide)),
      graph_(tensors, side_, tensors.integer("planes", 1, Pyramid::kColourPlanes)),
      cells_(cells_of(graph_, tensors)),
      border_(tensors.integer("border", 1, (cells_.side - 1) / 2)),
      object_cells_(tensors.number("object_cells", 1, static_cast<float>(max_block_side()))),
      size_step_(tensors.number("size_step", 1.2F, 4)),
      default_min_share_(tensors.number("least_share", 1e-3F, 1)),
      extent_(space.extent()),
      middle_(bounds(space.mean()).centre()),
      workspace_(plan.workspace<Workspace>()) {
  if (side_ % kLanes != 0) tensors.fail("side", "must be a multiple of 8");
  const int planes = tensors.integer("planes", 1, Pyramid::kColourPlanes);
  Workspace& work = plan[workspace_];
  work.pass.crop = Crop(side_, planes);
  work.pass.activations = graph_.make_activations();
  plan.need_samples(work.pass.crop.reach());
  plan.need_planes(planes);
}

float NetworkDetector::min_visible_size() const {
  const float samples_per_cell = static_cast<float>(side_) / static_cast<float>(cells_.side);
  return kMinPixelsPerSample * samples_per_cell * object_cells_;
}

Work NetworkDetector::cost(const Block& /*block*/) const {
  return kWorkPerTileSample * static_cast<float>(side_ * side_) +
         kWorkPerTileProduct * graph_.products();
}

void NetworkDetector::scan(Scratch& scratch, const Block& block, Shortlist& shortlist) const {
  // The block's places are the cells in the middle of the tile.
  const int cells = cells_.side;
  const int left = (cells - block.columns) / 2;
  const int top = (cells - block.rows) / 2;
  const auto from_first = [&](float x, float y) {
    return Point{x - static_cast<float>(left), y - static_cast<float>(top)} * spacing();
  };
  const float middle = static_cast<float>(cells - 1) / 2;
  const Pose tile{static_cast<float>(cells) * spacing(), 0, from_first(middle, middle)};

  Workspace& work = scratch[workspace_];
  if (!block.is_resumed) work.pass.is_under_way = false;
  if (!work.pass.run(graph_, scratch, block.first * tile)) return;

  // A peak in the ring just outside the block counts too, or two tiles might each leave an object
  // on their seam to the other.
  for (int y = std::max(top - 1, 1); y <= std::min(top + block.rows, cells - 2); ++y) {
    for (int x = std::max(left - 1, 1); x <= std::min(left + block.columns, cells - 2); ++x) {
      const float* cell = work.pass.activations.of(cells_) + (y * cells + x) * kLanes;
      if (!shortlist.wants(cell[kScore]) || !is_peak(cell)) continue;
      const Pose at_cell{1, 0, from_first(static_cast<float>(x), static_cast<float>(y))};
      shortlist.offer({.pose = block.first * at_cell * pose_at(cell), .score = cell[kScore]});
    }
  }
}

// Of equal neighbours, the one above or to the left is the peak.
bool NetworkDetector::is_peak(const float* cell) const {
  const int row = cells_.side * kLanes;
  const float* score = cell + kScore;
  return *score > score[-kLanes] && *score > score[-row] && *score >= score[kLanes] &&
         *score >= score[row];
}

Pose NetworkDetector::pose_at(const float* cell) const {
  const float angle =
      std::atan2(bounded(cell[kDirectionY], -1, 1), bounded(cell[kDirectionX], -1, 1));
  const float size = std::exp(bounded(cell[kLogSize], -kMaxLogSize, kMaxLogSize));
  const Point shift{bounded(cell[kShiftX], -kMaxCellShift, kMaxCellShift),
                    bounded(cell[kShiftY], -kMaxCellShift, kMaxCellShift)};
  const Pose about_middle{size * std::cos(angle), size * std::sin(angle), shift * spacing(),
                          cell[kMirrored] > 0};
  return about_middle * Pose{1, 0, middle_ * -1};
}

}  // namespace pdmcore
