// The memory and the settings of the fit in progress.
#pragma once

#include <array>

#include "deadline.hpp"
#include "image/field.hpp"
#include "image/pyramid.hpp"
#include "shape/solver.hpp"

namespace pdmcore {

/// The most scratch memory that any part of a model asks for. Each part raises it as it loads.
struct Needs {
  int samples = 32;  ///< across the widest region read
  float finest = 0;  ///< scale
  int planes = 1;
  int positions = 0;
  int bytes = 0;
  int floats = 0;

  static void raise(int& need, int value) { need = std::max(need, value); }
  /// Reads a part's "scale", in samples to a model unit, and makes room for it with a `margin`
  /// of samples on each side.
  float read_scale(const Tensors& tensors, const ShapeSpace& space, int margin);
};

struct Scratch {
  Scratch(const ShapeSpace& shape_space, const Needs& needs);

  void look_at(const ImageView& image);

  /// Ends an iteration: obeys the pins, and records the shape. False once time has run out.
  bool checkpoint(Shape& shape);
  /// Bends the shape through the pins. The other points give way by about `slack` model units.
  void obey_pins(Shape& shape, float slack);
  void record(const Shape& shape);

  const ShapeSpace& space;
  Pyramid pyramid;
  Field field;
  Solver solver;
  Deadline deadline;
  std::span<const Pin> pins;
  std::span<Point> history;  ///< the part not yet written

  // Buffers that mean nothing from one step to the next. All have room for whole vectors.
  std::vector<Point> points;
  Buffer<float> x;
  Buffer<float> y;
  Buffer<std::int16_t> samples;
  Buffer<std::uint8_t> bytes;
  Buffer<std::int32_t> sums;
  std::array<Buffer<float>, 4> floats;
  Shape spare;

  /// The combined appearance parameters, which pass from level to level within one search.
  Buffer<float> appearance;
  bool has_appearance = false;
};

}  // namespace pdmcore
