// The weighted solve under the shape prior, against answers that can be worked out by hand.
#include "shape/solver.hpp"

#include "fixtures.hpp"
#include "parts/model_data.hpp"

using namespace pdmcore;
using namespace pdmcore::test;

namespace {

constexpr Precision kUnit{.xx = 1, .xy = 0, .yy = 1};
constexpr float kFirm = 1e7F;

void observe_all(Solver& solver, const Shape& from, const Shape& to, const Precision& precision) {
  solver.clear();
  for (int i = 0; i < std::ssize(from.points); ++i) {
    solver.observe(i, to.points[i] - from.points[i], precision);
  }
}

Shape along_first_mode(const ShapeSpace& space, float deviations) {
  Shape shape = space.make_shape();
  shape.parameters[0] = deviations * space.deviation(0);
  space.update(shape);
  return shape;
}

void firm_evidence_gives_the_pose_and_the_parameters(const ShapeSpace& space) {
  Shape target = along_first_mode(space, 1.5F);
  target.pose = {.a = 1.02F, .b = 0.01F, .shift = {0.1F, -0.2F}};
  space.update(target);
  Shape shape = space.make_shape();
  Solver solver(space);
  observe_all(solver, shape, target, kUnit * kFirm);
  solver.apply(shape, space.modes(), Solver::Prior::kMean);
  CHECK(mean_distance(shape.points, target.points) < 1e-3F);
  CHECK(std::abs(shape.parameters[0] / space.deviation(0) - 1.5F) < 0.02F);
}

void evidence_as_precise_as_the_prior_is_met_halfway(const ShapeSpace& space) {
  Shape shape = space.make_shape();
  const float variance = space.deviation(0) * space.deviation(0);
  Solver solver(space);
  observe_all(solver, shape, along_first_mode(space, 2), kUnit * (1 / variance));
  solver.apply(shape, space.modes(), Solver::Prior::kMean);
  CHECK(std::abs(shape.parameters[0] / space.deviation(0) - 1) < 0.01F);
}

void with_no_evidence_the_prior_alone_decides(const ShapeSpace& space) {
  Shape shape = along_first_mode(space, 2);
  Solver solver(space);
  solver.clear();
  solver.apply(shape, space.modes(), Solver::Prior::kCurrent);
  CHECK(std::abs(shape.parameters[0] / space.deviation(0) - 2) < 0.01F);
  solver.apply(shape, space.modes(), Solver::Prior::kMean);
  CHECK(mean_distance(shape.points, space.mean()) < 1e-4F);
}

void evidence_moves_the_shape_only_along_its_own_direction(const ShapeSpace& space) {
  Shape shape = space.make_shape();
  Shape target = shape;
  space.reset(target, {.shift = {0.1F, 0.3F}});
  Solver solver(space);
  observe_all(solver, shape, target, {.xx = 1e4F, .xy = 0, .yy = 0});
  solver.apply(shape, 0, Solver::Prior::kMean);
  CHECK(length(shape.pose.shift - Point{0.1F, 0}) < 1e-3F);
}

void modes_that_are_left_out_stay_as_they_were(const ShapeSpace& space) {
  Shape shape = space.make_shape();
  Solver solver(space);
  observe_all(solver, shape, along_first_mode(space, 2), kUnit * kFirm);
  solver.apply(shape, 0, Solver::Prior::kMean);
  CHECK(mean_distance(shape.points, space.mean()) < 1e-4F);
}

}  // namespace

int main() {
  const Model model = stored_model("cascade");
  const ShapeSpace& space = ModelData::of(model).space;
  for (const std::string_view name : instruction_sets()) {
    use_instruction_set(name);
    firm_evidence_gives_the_pose_and_the_parameters(space);
    evidence_as_precise_as_the_prior_is_met_halfway(space);
    with_no_evidence_the_prior_alone_decides(space);
    evidence_moves_the_shape_only_along_its_own_direction(space);
    modes_that_are_left_out_stay_as_they_were(space);
  }
}
