#include "fit/descriptors.hpp"

namespace pdmcore {

Descriptors::Descriptors(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
    : points_(tensors.integers("points", {tensors.length("points", 1, space.points())}, 0,
                               space.points() - 1)),
      scale_(needs.read_scale(tensors, space, 2 * Field::kDescriptorReach)),
      floor_(tensors.number("floor", 1e-2F, 1e3F)) {
  Needs::raise(needs.positions, count());
  Needs::raise(needs.bytes, size());
}

void Descriptors::sample(Scratch& scratch, const Shape& shape, std::uint8_t* out) const {
  scratch.field.follow(shape.pose, scale_, shape.points, Field::kDescriptorReach);
  const Affine to_cells(scratch.field.to_cells());
  for (int i = 0; i < count(); ++i) {
    const Point cell = to_cells(shape.points[points_[i]]);
    scratch.x[i] = cell.x;
    scratch.y[i] = cell.y;
  }
  scratch.field.describe(scratch.pyramid, scratch.x.data(), scratch.y.data(), count(), floor_,
                         scratch.deadline, out);
}

Experts::Experts(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
    : descriptors_(tensors, space, needs),
      weights_(4 * descriptors_.count(), kDescriptorSize,
               tensors.bytes("weights", {descriptors_.count(), 4, kDescriptorSize})),
      gains_(tensors.floats("gains", {descriptors_.count(), 4})),
      biases_(tensors.floats("biases", {descriptors_.count(), 4})) {
  Needs::raise(needs.floats, weights_.rows());
}

std::span<const Opinion> Experts::consult(Scratch& scratch, const Shape& shape) const {
  descriptors_.sample(scratch, shape, scratch.bytes.data());
  const Kernels& kernels = active_kernels();
  for (int i = 0; i < descriptors_.count(); ++i) {
    kernels.dot_bytes(weights_.from(4 * i), 4, weights_.size(), &scratch.bytes[i * kDescriptorSize],
                      &scratch.sums[4 * i]);
  }
  float* values = scratch.floats[0].data();
  for (int i = 0; i < weights_.rows(); ++i) {
    values[i] = static_cast<float>(scratch.sums[i]) * gains_[i] + biases_[i];
  }
  static_assert(sizeof(Opinion) == 4 * sizeof(float));
  return {reinterpret_cast<const Opinion*>(values), descriptors_.points().size()};
}

}  // namespace pdmcore
