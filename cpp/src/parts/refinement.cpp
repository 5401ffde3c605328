#include "parts/refinement.hpp"

#include "parts/step.hpp"

namespace pdmcore {
namespace {

float determinant(const Precision& w) { return w.xx * w.yy - w.xy * w.xy; }

// Ends a fit. Each point moves towards its expert's measurement, and may leave the shape model.
class RefinementStep final : public Step {
 public:
  RefinementStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : patches_(tensors.group("patches"), space, plan), slack_(tensors.number("slack", 0, 1)) {}

  // It shares the last step's cells, and solves nothing.
  [[nodiscard]] Work cost(int /*iterations*/) const override { return 4; }

  void run(Scratch& scratch, Shape& shape) const override {
    patches_.measure(scratch, shape, [&](int point, Point offset, const Precision& precision) {
      const Point move = with_slack(precision, slack_) * offset * slack_;
      move_point(shape.points[point], shape.pose.turn(move));
    });
    if (!scratch.deadline.missed()) scratch.checkpoint_points(shape);
  }

 private:
  PatchMatchers patches_;
  float slack_;  ///< in squared model units
};

}  // namespace

void Measurement::merge(const Measurement& other) {
  const Point pull = other.precision * (other.place - place);
  precision += other.precision;
  const Precision adjugate{precision.yy, -precision.xy, precision.xx};
  move_point(place, adjugate * pull * (1 / determinant(precision)));
}

// The isotropic part only scales. Kept apart from the rest, it gains no rounding from the turn.
Precision pulled_back(const Precision& precision, const Pose& pose) {
  const float isotropic = (precision.xx + precision.yy) / 2;
  const Precision rest{precision.xx - isotropic, precision.xy, precision.yy - isotropic};
  const Point x = pose.turn({1, 0});
  const Point y = pose.turn({0, 1});
  Precision result = Precision{1, 0, 1} * (pose.scale() * pose.scale()) * isotropic;
  return result += {dot(x, rest * x), dot(x, rest * y), dot(y, rest * y)};
}

Precision with_slack(const Precision& precision, float slack) {
  const float shared = slack * determinant(precision);
  const float divisor = 1 + slack * (precision.xx + precision.yy + shared);
  return Precision{precision.xx + shared, precision.xy, precision.yy + shared} * (1 / divisor);
}

void move_point(Point& point, Point move) {
  if (in_range(point + move)) point = point + move;
}

PatchMatchers::PatchMatchers(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : experts_(tensors, space, plan),
      precisions_(tensors.floats("precisions", {experts_.descriptors().count(), 3})) {}

std::unique_ptr<Step> read_refinement_step(const Tensors& tensors, const ShapeSpace& space,
                                           ScratchPlan& plan) {
  return std::make_unique<RefinementStep>(tensors, space, plan);
}

}  // namespace pdmcore
