#include "fit/profiles.hpp"

namespace pdmcore {

Profiles::Profiles(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
    : chains_(tensors.integers("chains", {tensors.length("chains", 1, space.points()), 3}, 0,
                               space.points() - 1)),
      planes_(tensors.integer("planes", 1, Pyramid::kColourPlanes)),
      length_(tensors.integer("length", 1, limits::kProfileLength)),
      scale_(needs.read_scale(tensors, space, length_ / 2 + 2 * kReach)),
      floor_(tensors.number("floor", 1e-2F, 1e3F)) {
  Needs::raise(needs.smooth_planes, planes_);
  Needs::raise(needs.positions, length_ + kLanes);
  Needs::raise(needs.floats, size() * kLanes);
}

void Profiles::prepare(Scratch& scratch, const Shape& shape) const {
  const float spacing = shape.pose.scale() / scale_;
  const float reach = (static_cast<float>(length_) / 2 + kReach) * spacing;
  scratch.pyramid.prepare_smooth(grown(bounds(shape.points), reach), spacing, planes_,
                                 scratch.deadline);
}

Point Profiles::sample(Scratch& scratch, const Shape& shape, int profile, float* out) const {
  const Point tangent = shape.local[chains_[3 * profile + 2]] - shape.local[chains_[3 * profile]];
  const Point normal = Point{-tangent.y, tangent.x} * (1 / (length(tangent) + 1e-9F));
  const Pose& to_plane = scratch.pyramid.to_plane();
  const Point step = to_plane.turn(shape.pose.turn(normal)) * (1 / scale_);
  const Point first = to_plane.apply(shape.points[point(profile)]) -
                      step * (static_cast<float>(length_) / 2 + kReach);

  const Kernels& kernels = active_kernels();
  const int count = round_up(length_ + 2 * kReach + 1, kLanes);
  for (int plane = 0; plane < planes_; ++plane) {
    kernels.sample_grid(scratch.pyramid.smooth_plane(plane), to_fixed(first), to_fixed(step), {},
                        count, 1, &scratch.samples[plane * count], 0);
  }
  kernels.slide_profiles(scratch.samples.data(), count, planes_, length_,
                         16 * floor_ * static_cast<float>(length_), out);
  return normal;
}

}  // namespace pdmcore
