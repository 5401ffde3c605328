// One level of an active shape model. Each landmark proposes a move, from the best Mahalanobis
// match of its profile or from its patch descriptor, and one weighted solve gives the pose and the
// shape.
#include <optional>

#include "parts/kinds.hpp"
#include "parts/profiles.hpp"
#include "parts/refinement.hpp"
#include "parts/step.hpp"

namespace pdmcore {
namespace {

// A level ends once the points move less than this many samples on average.
// Frozen by format version 1.
constexpr float kSettled = 0.16F;
// The deadline is polled once for this many profiles.
constexpr int kProfilesPerPoll = 16;

class ProfileMatcher {
 public:
  ProfileMatcher(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : profiles_(tensors, space, plan),
        means_(read_matrix(tensors, "means", profiles_.count(), profiles_.size())),
        whitening_(read_matrix(tensors, "whitening", profiles_.count(),
                               profiles_.size() * (profiles_.size() + 1) / 2)),
        across_(tensors.number("across", 0, limits::kMagnitude)),
        along_(tensors.number("along", 0, limits::kMagnitude)),
        stride_cost_(tensors.number("stride_cost", 0, limits::kMagnitude)) {}

  void observe(Scratch& scratch, const Shape& shape) const {
    constexpr int kReach = Profiles::kReach;
    profiles_.prepare(scratch, shape);
    for (int i = 0; i < profiles_.count(); ++i) {
      if (i % kProfilesPerPoll == 0 && scratch.deadline.passed()) return;
      const auto [normal, values] = profiles_.sample(scratch, shape, i);
      float costs[kLanes];
      active_kernels().mahalanobis(values.data(), profiles_.size(), means_.row(i),
                                   whitening_.row(i), costs);

      int best = 0;
      float least = limits::kMagnitude;
      for (int lane = 0; lane <= 2 * kReach; ++lane) {
        const float cost =
            costs[lane] + stride_cost_ * static_cast<float>((lane - kReach) * (lane - kReach));
        best = cost < least ? lane : best;
        least = std::min(least, cost);
      }
      auto offset = static_cast<float>(best - kReach);
      if (best > 0 && best < 2 * kReach) {  // the lowest point of a parabola through three costs
        const float curvature = costs[best - 1] + costs[best + 1] - 2 * costs[best];
        offset += bounded((costs[best - 1] - costs[best + 1]) / (2 * std::max(curvature, 1e-6F)),
                          -0.5F, 0.5F);
      }
      // Costs are scaled so that a typical true match costs 1.
      const float trust = 2 / (1 + costs[best] * costs[best]);
      const float extra = across_ - along_;
      const Precision precision{along_ + extra * normal.x * normal.x, extra * normal.x * normal.y,
                                along_ + extra * normal.y * normal.y};
      scratch.solver.observe(profiles_.point(i), normal * (offset / profiles_.scale()),
                             precision * trust);
    }
  }

 private:
  Profiles profiles_;
  Matrix means_;
  Matrix whitening_;
  float across_;
  float along_;
  float stride_cost_;  ///< added for each squared sample of distance
};

class AsmStep final : public Step {
 public:
  AsmStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : scale_(plan.read_scale(tensors, space, 0)),
        modes_(tensors.integer("modes", 0, space.modes())),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        workspace_(plan.workspace<Workspace>()) {
    plan[workspace_].previous_points.resize(space.points());
    if (tensors.has("profiles")) profiles_.emplace(tensors.group("profiles"), space, plan);
    if (tensors.has("patches")) patches_.emplace(tensors.group("patches"), space, plan);
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  void run(Scratch& scratch, Shape& shape) const override {
    std::vector<Point>& previous_points = scratch[workspace_].previous_points;
    for (int iteration = scratch.iteration; iteration < iterations_; ++iteration) {
      scratch.solver.clear();
      if (patches_) {
        patches_->measure(scratch, shape, [&](int point, Point offset, const Precision& precision) {
          scratch.solver.observe(point, offset, precision);
        });
      }
      if (profiles_) profiles_->observe(scratch, shape);
      if (scratch.deadline.passed()) return;
      previous_points = shape.points;
      if (!scratch.solve_to_checkpoint(shape, modes_)) return;
      const float moved = mean_distance(shape.points, previous_points);
      if (moved * scale_ < kSettled * shape.pose.scale()) return;
    }
  }

 private:
  struct Workspace {
    std::vector<Point> previous_points;
  };

  float scale_;
  int modes_;
  int iterations_;
  WorkspaceKey<Workspace> workspace_;
  std::optional<ProfileMatcher> profiles_;
  std::optional<PatchMatchers> patches_;
};

}  // namespace

std::unique_ptr<Step> read_asm_step(const Tensors& tensors, const ShapeSpace& space,
                                    ScratchPlan& plan) {
  return std::make_unique<AsmStep>(tensors, space, plan);
}

}  // namespace pdmcore
