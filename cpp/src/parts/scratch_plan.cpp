#include "parts/scratch_plan.hpp"

#include "image/orientation_grid.hpp"

namespace pdmcore {
namespace {

// A deformed shape may be this much wider than the mean. Points beyond that read the region's edge.
constexpr float kWidestShape = 2;
// The samples that a grid needs for its margin, and for being rounded up to whole blocks.
constexpr int kGridSpareSamples = 24;
// The samples under the widest grid: two to a cell, and a block more.
constexpr int kMaxSamples = 2 * (OrientationGrid::kMaxCells + kBlurredSide);

}  // namespace

float ScratchPlan::read_scale(const Tensors& tensors, const ShapeSpace& space, int margin) {
  const float scale = tensors.number("scale", limits::kLeastScale, limits::kScale);
  const auto shape_width = static_cast<int>(kWidestShape * space.extent() * scale);
  need_samples(std::min(shape_width + 2 * margin + kGridSpareSamples, kMaxSamples));
  finest_scale_ = std::max(finest_scale_, scale);
  return scale;
}

}  // namespace pdmcore
