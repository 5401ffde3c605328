// One stage of supervised descent (Xiong and De la Torre, 2013), at low rank:
//   change = [weights · features, parameters, 1] · update.
// The parameters are among the inputs so that a stage can pull a shape back towards the prior.
#include "parts/features.hpp"
#include "parts/kinds.hpp"
#include "parts/step.hpp"

namespace pdmcore {
namespace {

class RegressionStep final : public Step {
 public:
  RegressionStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : features_(read_features(tensors.group("features"), space, plan)),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        rank_(tensors.length("weights", 1, kPoseTerms + limits::kModes)),
        weights_(rank_, features_->size(), tensors.bytes("weights", {rank_, features_->size()})),
        centres_(tensors.integers("centres", {rank_}, INT32_MIN, INT32_MAX)),
        update_(
            read_matrix(tensors, "update", rank_ + space.modes() + 1, kPoseTerms + space.modes())),
        workspace_(plan.workspace<Workspace>()) {
    Workspace& work = plan[workspace_];
    make_room(work.sums, rank_);
    make_room(work.inputs, update_.rows());
    make_room(work.change, update_.stride());
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  void run(Scratch& scratch, Shape& shape) const override {
    while (scratch.iteration < iterations_ && !scratch.deadline.missed()) update(scratch, shape);
  }

 private:
  struct Workspace {
    Buffer<std::int32_t> sums;
    Buffer<float> inputs;
    Buffer<float> change;
  };

  void update(Scratch& scratch, Shape& shape) const {
    Workspace& work = scratch[workspace_];
    const std::span<const std::uint8_t> features = features_->features(scratch, shape);
    if (scratch.deadline.passed()) return;
    const Kernels& kernels = active_kernels();
    kernels.dot_bytes(weights_.from(0), weights_.rows(), weights_.size(), features.data(),
                      work.sums.data());
    float* inputs = work.inputs.data();
    for (int i = 0; i < rank_; ++i) {
      inputs[i] = static_cast<float>(std::int64_t{work.sums[i]} - centres_[i]);
    }
    const int modes = scratch.space.modes();
    std::copy_n(shape.parameters.begin(), modes, inputs + rank_);
    inputs[rank_ + modes] = 1;  // the constant term
    float* change = work.change.data();
    std::fill_n(change, update_.stride(), 0.0F);
    kernels.add_rows(update_.view(), update_.stride(), inputs, change);
    scratch.space.advance(shape, change);
    scratch.checkpoint(shape);
  }

  std::unique_ptr<Features> features_;
  int iterations_;
  int rank_;
  ByteMatrix weights_;
  std::vector<std::int32_t> centres_;  ///< weights · the mean features
  Matrix update_;
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace

std::unique_ptr<Step> read_regression_step(const Tensors& tensors, const ShapeSpace& space,
                                           ScratchPlan& plan) {
  return std::make_unique<RegressionStep>(tensors, space, plan);
}

}  // namespace pdmcore
