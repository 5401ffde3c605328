#include "parts/profiles.hpp"

namespace pdmcore {

namespace {

// A level is smoothed only where it is read, by a Gaussian with a variance of half a squared
// sample: a 1-2-1 filter along each profile, and the mean of two lines this far to either side of
// it. Frozen by format version 1.
constexpr float kAside = 0.7F;

}  // namespace

Profiles::Profiles(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : chains_(tensors.integers("chains", {tensors.length("chains", 1, space.points()), 3}, 0,
                               space.points() - 1)),
      planes_(tensors.integer("planes", 1, Pyramid::kColourPlanes)),
      length_(tensors.integer("length", 1, limits::kProfileLength)),
      scale_(plan.read_scale(tensors, space, length_ / 2 + 2 * kReach)),
      floor_(tensors.number("floor", 1e-2F, 1e3F)),
      workspace_(plan.workspace<Workspace>()) {
  plan.need_planes(planes_);
  Workspace& work = plan[workspace_];
  make_room(work.lines, 2 * line_length());
  make_room(work.smoothed, planes_ * line_length());
  make_room(work.values, size() * kLanes);
}

Profiles::Line Profiles::line(const Scratch& scratch, const Shape& shape, int profile) const {
  const Point tangent = shape.local[chains_[3 * profile + 2]] - shape.local[chains_[3 * profile]];
  const Point normal = Point{-tangent.y, tangent.x} * (1 / (length(tangent) + 1e-9F));
  const Pose& to_plane = scratch.pyramid.to_plane();
  return {normal, to_plane.apply(shape.points[point(profile)]),
          to_plane.turn(shape.pose.turn(normal)) * (1 / scale_)};
}

void Profiles::prepare(Scratch& scratch, const Shape& shape) const {
  const float spacing = shape.pose.scale() / scale_;
  const float reach = half_length() + kAside;
  scratch.pyramid.select(grown(bounds(shape.points), reach * spacing), spacing, planes_);
  for (int profile = 0; profile < count(); ++profile) {
    const auto [normal, centre, step] = line(scratch, shape, profile);
    const float x = half_length() * std::abs(step.x) + kAside * std::abs(step.y);
    const float y = half_length() * std::abs(step.y) + kAside * std::abs(step.x);
    scratch.pyramid.request({centre.x - x, centre.y - y, centre.x + x, centre.y + y});
  }
  scratch.pyramid.fill(scratch.deadline);
}

Profiles::Sampled Profiles::sample(Scratch& scratch, const Shape& shape, int profile) const {
  Workspace& work = scratch[workspace_];
  const auto [normal, centre, step] = line(scratch, shape, profile);
  const Point aside = Point{-step.y, step.x} * kAside;
  const Fixed first = to_fixed(centre - step * half_length() - aside);

  const Kernels& kernels = active_kernels();
  const int count = line_length();
  std::int16_t* lines = work.lines.data();
  for (int plane = 0; plane < planes_; ++plane) {
    kernels.sample_grid(scratch.pyramid.plane(plane), first, to_fixed(step), to_fixed(aside * 2),
                        count, 2, lines, count);
    const auto both = [&](int i) { return lines[i] + lines[count + i]; };
    std::int16_t* smooth = &work.smoothed[plane * count];
    for (int i = 0; i < count; ++i) {
      smooth[i] = static_cast<std::int16_t>((both(i) + 2 * both(i + 1) + both(i + 2)) >> 3);
    }
  }
  kernels.slide_profiles(work.smoothed.data(), count, planes_, length_,
                         kSampleUnits * floor_ * static_cast<float>(length_), work.values.data());
  return {normal, std::span(work.values).first(size() * kLanes)};
}

}  // namespace pdmcore
