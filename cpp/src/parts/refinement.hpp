// Local experts as measurements of single points, and letting points leave the shape model.
//
// A true point is taken to differ from its place in the shape model by a Gaussian residual.
// The variance of that residual is called the slack.
// A measurement of precision W then has the precision W (1 + slack W)⁻¹ for the model.
// The point follows the measurement by the slack times that.
#pragma once

#include "parts/experts.hpp"

namespace pdmcore {

/// What is known of one point: a Gaussian, in the frame that the caller works in.
struct Measurement {
  Point place;
  Precision precision;

  /// The product of the two Gaussians.
  void merge(const Measurement& other);
};

/// A precision in the frame that `pose` maps into, as it is in the frame that it maps from.
Precision pulled_back(const Precision& precision, const Pose& pose);

/// What is left of a precision once the residual is allowed for.
Precision with_slack(const Precision& precision, float slack);

/// Experts whose offsets are measurements. Each counts by its chance of a match.
class PatchMatchers {
 public:
  PatchMatchers(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  /// Calls `use(point, offset, precision)` for each expert, in the model's frame.
  template <typename Use>
  void measure(Scratch& scratch, const Shape& shape, Use use) const {
    const auto features = experts_.descriptors().features(scratch, shape);
    if (scratch.deadline.missed()) return;
    const auto responses = experts_.respond(scratch, features);
    for (std::size_t i = 0; i < responses.size(); ++i) {
      const Precision precision{precisions_[3 * i], precisions_[3 * i + 1], precisions_[3 * i + 2]};
      use(experts_.descriptors().points()[i], responses[i].offset,
          precision * sigmoid(responses[i].match));
    }
  }

 private:
  Experts experts_;
  std::vector<float> precisions_;
};

/// Moves a point by `move`, in pixels, unless a damaged model has made that absurd.
void move_point(Point& point, Point move);

}  // namespace pdmcore
