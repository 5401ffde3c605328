// Takes a shape the rest of the way to its pins, where the model has no mode for that.
//
// Each point moves by a weighted mean of the pins' own moves, and of staying still (Shepard, 1968).
// With k the correlation of two points, a pin's weight is k / (1 − k), so one pin moves the others
// as a Gaussian process would. Several need no solve, and never move a point further than they go.
#pragma once

#include "pdmcore/fitter.hpp"
#include "shape/shape_space.hpp"

namespace pdmcore {

class PinWarp {
 public:
  explicit PinWarp(const ShapeSpace& space);

  /// Puts each pinned point on its pin, and pulls its neighbours along. Of two pins on one point,
  /// the later holds.
  void apply(std::span<const Pin> pins, std::span<Point> points);

 private:
  [[nodiscard]] float correlation(int first, int second) const;

  std::vector<Point> places_;  ///< the mean shape, in units of a pin's reach
  std::vector<float> path_;    ///< how far each point is along the line through those before it
  std::vector<Point> pulls_;
  std::vector<float> weights_;
};

}  // namespace pdmcore
