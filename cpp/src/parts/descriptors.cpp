#include "parts/descriptors.hpp"

namespace pdmcore {

Descriptors::Descriptors(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : points_(tensors.integers("points", {tensors.length("points", 1, space.points())}, 0,
                               space.points() - 1)),
      scale_(plan.read_scale(tensors, space, 2 * OrientationGrid::kDescriptorReach)),
      floor_(tensors.number("floor", 1e-2F, 1e3F)),
      workspace_(plan.workspace<Workspace>()) {
  plan.need_positions(count());
  Workspace& work = plan[workspace_];
  make_room(work.x, count());
  make_room(work.y, count());
  make_room(work.features, size());
}

std::span<const std::uint8_t> Descriptors::features(Scratch& scratch, const Shape& shape) const {
  Workspace& work = scratch[workspace_];
  scratch.grid.follow(shape.pose, scale_, shape.points, OrientationGrid::kDescriptorReach);
  const Affine to_cells(scratch.grid.to_cells());
  for (int i = 0; i < count(); ++i) {
    const Point cell = to_cells(shape.points[points_[i]]);
    work.x[i] = cell.x;
    work.y[i] = cell.y;
  }
  scratch.grid.describe(scratch.pyramid, work.x.data(), work.y.data(), count(), floor_,
                        scratch.deadline, work.features.data());
  return std::span(work.features).first(size());
}

}  // namespace pdmcore
