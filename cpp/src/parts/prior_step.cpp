// Weighs a fit's angle and shape against what the start and the training set say. It reads no
// image, and ends the search of a model whose pictures say little about them, as of a round object.
//
// The angle's prior is a mixture of Gaussians: the object lies as the start did, or as the training
// objects did, or, less often, is turned some way from the start.
#include <limits>
#include <numbers>

#include "parts/kinds.hpp"
#include "parts/step.hpp"

namespace pdmcore {
namespace {

// The prior odds of a turned object, against each of the other cases. A fit's turn is then believed
// from about 3 deviations on.
constexpr float kTurnedOdds = 0.1F;
// The deviation of such a turn, in radians: that of the ±30° that a start serves.
constexpr float kTurnedDeviation = 0.3F;
constexpr float kFullTurn = 2 * std::numbers::pi_v<float>;
constexpr int kMaxUsualAngles = 24;

class PriorStep final : public Step {
 public:
  PriorStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : turn_deviation_(tensors.number("turn_deviation", 1e-6F, limits::kMagnitude)),
        turn_pull_(tensors.number("turn_pull", 0, 1)),
        shape_pull_(read_matrix(tensors, "shape_pull", space.modes(), space.modes())),
        workspace_(plan.workspace<Workspace>()) {
    const int count = tensors.length("usual_angles", 0, kMaxUsualAngles);
    const std::vector<float> rows = tensors.floats("usual_angles", {count, 2}, -8, 8);
    for (std::size_t i = 0; i < rows.size(); i += 2) {
      usual_angles_.push_back({.radians = rows[i], .mirrored = rows[i + 1] != 0});
    }
    make_room(plan[workspace_].change, shape_pull_.stride());
  }

  [[nodiscard]] Work cost(int /*iterations*/) const override { return 1; }

  void run(Scratch& scratch, Shape& shape) const override {
    // Applied to every frame of a video, it would hold back an object that turns slowly.
    if (!scratch.start_angle) return;
    const float turn = turn_back(shape.pose, *scratch.start_angle);
    const Point shift = shape.pose.shift;
    shape.pose = Pose{.a = std::cos(turn), .b = std::sin(turn), .shift = {}} * shape.pose;
    shape.pose.shift = shift;

    float* change = scratch[workspace_].change.data();
    std::fill_n(change, shape_pull_.stride(), 0.0F);
    active_kernels().add_rows(shape_pull_.view(), shape_pull_.stride(), shape.parameters.data(),
                              change);
    for (int mode = 0; mode < scratch.space.modes(); ++mode) shape.parameters[mode] -= change[mode];
    scratch.space.update(shape);
    scratch.checkpoint(shape);
  }

 private:
  struct UsualAngle {
    float radians = 0;
    bool mirrored = false;
  };

  struct Workspace {
    Buffer<float> change;
  };

  // The turn from a pose's angle to the angle's posterior mean, in radians.
  [[nodiscard]] float turn_back(const Pose& pose, float start_angle) const {
    float weighted_turns = 0;
    float total = std::numeric_limits<float>::min();
    const auto consider = [&](float angle, float deviation, float odds) {
      const float turn = std::remainder(angle - pose.angle(), kFullTurn);
      const float chance = odds * std::exp(-turn * turn / (2 * deviation * deviation)) / deviation;
      // The wider the case, the less of a turn is put down to the fit's own error.
      const float narrowness = turn_deviation_ / deviation;
      weighted_turns += chance * turn_pull_ * narrowness * narrowness * turn;
      total += chance;
    };
    consider(start_angle, turn_deviation_, 1);
    consider(start_angle, std::hypot(turn_deviation_, kTurnedDeviation), kTurnedOdds);
    for (const UsualAngle& usual : usual_angles_) {
      if (usual.mirrored == pose.mirrored) consider(usual.radians, turn_deviation_, 1);
    }
    return weighted_turns / total;
  }

  float turn_deviation_;  ///< of a fit's angle, for an object that lies as expected
  float turn_pull_;
  Matrix shape_pull_;
  std::vector<UsualAngle> usual_angles_;
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace

std::unique_ptr<Step> read_prior_step(const Tensors& tensors, const ShapeSpace& space,
                                      ScratchPlan& plan) {
  return std::make_unique<PriorStep>(tensors, space, plan);
}

}  // namespace pdmcore
