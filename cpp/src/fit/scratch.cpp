#include "fit/scratch.hpp"

namespace pdmcore {
namespace {

// A deformed shape may be this much wider than the mean. Points beyond that read the region's edge.
constexpr float kWidestShape = 2;
// During a search, unpinned points are taken to be right to about this, in model units.
constexpr float kSearchSlack = 0.02F;
// Pins hold to within about 1/3000 of a model unit; stiffer ones would strain single precision.
constexpr float kPinPrecision = 1e7F;
constexpr int kPadding = 64;

}  // namespace

float Needs::read_scale(const Tensors& tensors, const ShapeSpace& space, int margin) {
  const float scale = tensors.number("scale", limits::kLeastScale, limits::kScale);
  const int width = static_cast<int>(kWidestShape * space.extent() * scale) + 2 * margin + 24;
  raise(samples, std::min(width, 2 * Field::kMaxCells + 8));
  finest = std::max(finest, scale);
  return scale;
}

Scratch::Scratch(const ShapeSpace& shape_space, const Needs& needs)
    : space(shape_space),
      pyramid(needs.samples + 16, needs.planes),
      field(needs.samples / 2, needs.positions, needs.finest),
      solver(space),
      points(space.points()),
      x(needs.positions + kPadding),
      y(x.size()),
      samples(Pyramid::kColourPlanes * x.size()),
      bytes(needs.bytes + kPadding),
      sums(needs.floats + kPadding),
      spare(space.make_shape()),
      appearance(limits::kTextureModes) {
  for (Buffer<float>& buffer : floats) buffer.resize(needs.floats + kPadding);
}

void Scratch::look_at(const ImageView& image) {
  pyramid.look_at(image);
  field.clear();
}

bool Scratch::checkpoint(Shape& shape) {
  obey_pins(shape, kSearchSlack);
  record(shape);
  return !deadline.passed();
}

void Scratch::obey_pins(Shape& shape, float slack) {
  if (pins.empty()) return;
  solver.clear();
  const Precision unit{1, 0, 1};
  for (int i = 0; i < space.points(); ++i) solver.observe(i, {}, unit * (1 / (slack * slack)));
  const Pose back = shape.pose.inverse();
  for (const Pin& pin : pins) {
    solver.observe(pin.index, back.apply(pin.position) - shape.local[pin.index],
                   unit * kPinPrecision);
  }
  solver.apply(shape, space.modes(), Solver::Prior::kCurrent);
}

void Scratch::record(const Shape& shape) {
  if (history.size() < shape.points.size()) return;
  std::ranges::copy(shape.points, history.begin());
  for (const Pin& pin : pins) history[pin.index] = pin.position;
  history = history.subspan(shape.points.size());
}

}  // namespace pdmcore
