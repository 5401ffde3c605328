// One level of an active shape model. Each landmark proposes a move, from the best Mahalanobis
// match of its profile or from its patch descriptor, and one weighted solve gives the pose and the
// shape.
#include <optional>

#include "fit/descriptors.hpp"
#include "fit/profiles.hpp"
#include "fit/step.hpp"

namespace pdmcore {
namespace {

// A level ends once the points move less than this many samples on average.
constexpr float kSettled = 0.16F;

class ProfileMatcher {
 public:
  ProfileMatcher(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
      : profiles_(tensors, space, needs),
        means_(tensors.matrix("means", profiles_.count(), profiles_.size())),
        whitening_(tensors.matrix("whitening", profiles_.count(),
                                  profiles_.size() * (profiles_.size() + 1) / 2)),
        across_(tensors.number("across", 0, limits::kMagnitude)),
        along_(tensors.number("along", 0, limits::kMagnitude)),
        stride_cost_(tensors.number("stride_cost", 0, limits::kMagnitude)) {}

  void observe(Scratch& scratch, const Shape& shape) const {
    constexpr int kReach = Profiles::kReach;
    profiles_.prepare(scratch, shape);
    for (int i = 0; i < profiles_.count(); ++i) {
      if (i % 16 == 0 && scratch.deadline.passed()) return;
      float* values = scratch.floats[0].data();
      const Point normal = profiles_.sample(scratch, shape, i, values);
      float costs[kLanes];
      active_kernels().mahalanobis(values, profiles_.size(), means_.row(i), whitening_.row(i),
                                   costs);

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
        const float bend = costs[best - 1] + costs[best + 1] - 2 * costs[best];
        offset +=
            bounded((costs[best - 1] - costs[best + 1]) / (2 * std::max(bend, 1e-6F)), -0.5F, 0.5F);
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

class PatchMatcher {
 public:
  PatchMatcher(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
      : experts_(tensors, space, needs),
        precisions_(tensors.floats("precisions", {experts_.descriptors().count(), 3})) {}

  void observe(Scratch& scratch, const Shape& shape) const {
    const auto opinions = experts_.consult(scratch, shape);
    for (std::size_t i = 0; i < opinions.size(); ++i) {
      const Precision precision{precisions_[3 * i], precisions_[3 * i + 1], precisions_[3 * i + 2]};
      scratch.solver.observe(experts_.descriptors().points()[i], opinions[i].move,
                             precision * sigmoid(opinions[i].match));
    }
  }

 private:
  Experts experts_;
  std::vector<float> precisions_;
};

class AsmStep final : public Step {
 public:
  AsmStep(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
      : scale_(needs.read_scale(tensors, space, 0)),
        modes_(tensors.integer("modes", 0, space.modes())),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)) {
    if (tensors.has("profiles")) profiles_.emplace(tensors.group("profiles"), space, needs);
    if (tensors.has("patches")) patches_.emplace(tensors.group("patches"), space, needs);
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  void run(Scratch& scratch, Shape& shape) const override {
    for (int iteration = 0; iteration < iterations_; ++iteration) {
      scratch.solver.clear();
      if (patches_) patches_->observe(scratch, shape);
      if (profiles_) profiles_->observe(scratch, shape);
      if (scratch.deadline.passed()) return;
      scratch.spare.points = shape.points;
      scratch.solver.apply(shape, modes_, Solver::Prior::kMean);
      if (!scratch.checkpoint(shape)) return;
      if (mean_distance(shape.points, scratch.spare.points) * scale_ <
          kSettled * shape.pose.scale())
        return;
    }
  }

 private:
  float scale_;
  int modes_;
  int iterations_;
  std::optional<ProfileMatcher> profiles_;
  std::optional<PatchMatcher> patches_;
};

}  // namespace

std::unique_ptr<Step> read_asm_step(const Tensors& tensors, const ShapeSpace& space, Needs& needs) {
  return std::make_unique<AsmStep>(tensors, space, needs);
}

}  // namespace pdmcore
