// One stage of supervised descent (Xiong and De la Torre, 2013), at low rank:
//   change = [weights · features, parameters, 1] · update.
// The parameters are among the inputs so that a stage can pull a shape back towards the prior.
#include "fit/features.hpp"
#include "fit/step.hpp"

namespace pdmcore {
namespace {

class RegressionStep final : public Step {
 public:
  RegressionStep(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
      : features_(tensors.group("features"), space, needs),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        rank_(tensors.length("weights", 1, kPoseTerms + limits::kModes)),
        weights_(rank_, features_.size(), tensors.bytes("weights", {rank_, features_.size()})),
        centres_(tensors.integers("centres", {rank_}, INT32_MIN, INT32_MAX)),
        update_(tensors.matrix("update", rank_ + space.modes() + 1, kPoseTerms + space.modes())) {
    Needs::raise(needs.floats, update_.rows() + kPoseTerms);
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  void run(Scratch& scratch, Shape& shape) const override {
    for (int i = 0; i < iterations_ && !scratch.deadline.missed(); ++i) update(scratch, shape);
  }

 private:
  void update(Scratch& scratch, Shape& shape) const {
    features_.sample(scratch, shape);
    if (scratch.deadline.passed()) return;
    const Kernels& kernels = active_kernels();
    kernels.dot_bytes(weights_.from(0), weights_.rows(), weights_.size(), scratch.bytes.data(),
                      scratch.sums.data());
    float* inputs = scratch.floats[0].data();
    for (int i = 0; i < rank_; ++i) {
      inputs[i] = static_cast<float>(std::int64_t{scratch.sums[i]} - centres_[i]);
    }
    *std::copy_n(shape.parameters.begin(), scratch.space.modes(), inputs + rank_) = 1;
    float* change = scratch.floats[1].data();
    std::fill_n(change, update_.stride(), 0.0F);
    kernels.add_rows(update_.view(), update_.stride(), inputs, change);
    scratch.space.advance(shape, change);
    scratch.checkpoint(shape);
  }

  Features features_;
  int iterations_;
  int rank_;
  ByteMatrix weights_;
  std::vector<std::int32_t> centres_;  ///< weights · the mean features
  Matrix update_;
};

}  // namespace

std::unique_ptr<Step> read_regression_step(const Tensors& tensors, const ShapeSpace& space,
                                           Needs& needs) {
  return std::make_unique<RegressionStep>(tensors, space, needs);
}

}  // namespace pdmcore
