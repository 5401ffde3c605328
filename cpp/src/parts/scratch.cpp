#include "parts/scratch.hpp"

namespace pdmcore {
namespace {

// A pyramid level holds this many samples more than the widest region, for its rounding to pixels.
constexpr int kPyramidSpareSamples = 16;
// During a search, unpinned points are taken to be right to about this share of the object's size.
// It was tuned by the number of drags that a scripted user needs on rendered hands and imm_faces.
constexpr float kSearchDeviation = 0.012F;
// The modes need only come within this share of the size of a pin, and the warp does the rest.
// Forced through the pin, they would bend distant points too. It was tuned with kSearchDeviation.
constexpr float kPinDeviation = 0.01F;
constexpr Precision kUnit{.xx = 1, .xy = 0, .yy = 1};

}  // namespace

Scratch::Scratch(const ShapeSpace& shape_space, const ScratchPlan& plan)
    : space(shape_space),
      pyramid(plan.samples_ + kPyramidSpareSamples, plan.planes_),
      grid(plan.samples_ / 2, plan.positions_, plan.finest_scale_, plan.skips_rows_),
      solver(space),
      pin_warp(space),
      workspaces(plan.workspaces_) {}

void Scratch::look_at(const ImageView& image) {
  pyramid.look_at(image);
  grid.clear();
}

void Scratch::begin_search() {
  grid.clear();
  ++search_number;
  iteration = 0;
}

bool Scratch::checkpoint(Shape& shape) {
  obey_pins(shape);
  record(shape);
  ++iteration;
  return !deadline.passed();
}

bool Scratch::solve_to_checkpoint(Shape& shape, int modes) {
  if (!pins.empty()) observe_pins(shape);
  solver.apply(shape, modes, Solver::Prior::kMean);
  return checkpoint_points(shape);
}

bool Scratch::checkpoint_points(Shape& shape) {
  if (!pins.empty()) pin_warp.apply(pins, shape.points);
  record(shape);
  ++iteration;
  return !deadline.passed();
}

void Scratch::obey_pins(Shape& shape) { obey_pins(shape, kSearchDeviation * space.extent()); }

void Scratch::obey_pins(Shape& shape, float deviation) {
  if (pins.empty()) return;
  solver.clear();
  for (int i = 0; i < space.points(); ++i) {
    solver.observe(i, {}, kUnit * (1 / (deviation * deviation)));
  }
  observe_pins(shape);
  solver.apply(shape, space.modes(), Solver::Prior::kCurrent);
  pin_warp.apply(pins, shape.points);
}

void Scratch::observe_pins(const Shape& shape) {
  const float deviation = kPinDeviation * space.extent();
  const Pose back = shape.pose.inverse();
  for (const Pin& pin : pins) {
    solver.observe(pin.index, back.apply(pin.position) - shape.local[pin.index],
                   kUnit * (1 / (deviation * deviation)));
  }
}

void Scratch::record(const Shape& shape) {
  if (history.size() < shape.points.size()) return;
  std::ranges::copy(shape.points, history.begin());
  for (const Pin& pin : pins) history[pin.index] = pin.position;
  history = history.subspan(shape.points.size());
}

}  // namespace pdmcore
