// One level of the active appearance search of Cootes, Edwards and Taylor (1998). The combined
// parameters c give both the shape and the model's texture; a learned matrix turns the texture
// residual into a change of the pose and c, which is kept only if the residual then shrinks.
#include "parts/kinds.hpp"
#include "parts/step.hpp"
#include "parts/texture.hpp"

namespace pdmcore {
namespace {

// The multiples of the predicted change that are tried, in this order, as in the paper.
constexpr float kStepLengths[] = {1, 1.5F, 0.5F, 0.25F};

class AppearanceStep final : public Step {
 public:
  AppearanceStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : texture_(tensors.group("texture"), space, plan),
        modes_(tensors.length("limits", 0, limits::kTextureModes)),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        limits_(tensors.floats("limits", {modes_}, 0)),
        mean_(tensors.floats("mean", {texture_.size()})),
        to_texture_(read_matrix(tensors, "to_texture", modes_, texture_.size())),
        to_shape_(read_matrix(tensors, "to_shape", modes_, space.modes())),
        from_shape_(read_matrix(tensors, "from_shape", space.modes(), modes_)),
        update_(read_matrix(tensors, "update", kPoseTerms + modes_, texture_.size())),
        workspace_(plan.workspace<Workspace>()) {
    Workspace& work = plan[workspace_];
    make_room(work.parameters, modes_);
    make_room(work.trial_parameters, modes_);
    make_room(work.change, kPoseTerms + modes_);
    make_room(work.shape_change, kPoseTerms + space.modes());
    work.trial = space.make_shape();
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  void run(Scratch& scratch, Shape& shape) const override {
    const Kernels& kernels = active_kernels();
    Workspace& work = scratch[workspace_];
    float* c = work.parameters.data();
    if (work.search_number != scratch.search_number) {
      std::fill_n(c, from_shape_.stride(), 0.0F);
      kernels.add_rows(from_shape_.view(), from_shape_.stride(), shape.parameters.data(), c);
      work.search_number = scratch.search_number;
    }
    Residual residual = compare(scratch, shape, c);
    for (int iteration = scratch.iteration; iteration < iterations_; ++iteration) {
      kernels.dot_rows(update_.view(), residual.values.data(), work.change.data());
      const float error = residual.squared_norm;
      for (const float step_length : kStepLengths) {
        make_trial(scratch.space, shape.pose, step_length, work);
        residual = compare(scratch, work.trial, work.trial_parameters.data());
        if (scratch.deadline.passed()) return;
        if (residual.squared_norm < error) break;
      }
      const bool improved = residual.squared_norm < error;
      if (!improved) return;
      std::copy_n(work.trial_parameters.data(), modes_, c);
      shape = work.trial;
      if (!scratch.checkpoint(shape)) return;
    }
  }

 private:
  struct Workspace {
    /// The combined parameters, which pass from level to level within the search of this number.
    Buffer<float> parameters;
    std::uint64_t search_number = 0;
    Buffer<float> change;  ///< of the pose and the combined parameters
    Buffer<float> trial_parameters;
    Buffer<float> shape_change;
    Shape trial;
  };

  /// The model's texture less the image's.
  struct Residual {
    std::span<const float> values;
    float squared_norm = 0;
  };

  // Makes the trial parameters and shape, `step_length` of the way along the predicted change.
  void make_trial(const ShapeSpace& space, const Pose& pose, float step_length,
                  Workspace& work) const {
    for (int i = 0; i < modes_; ++i) {
      const float moved = work.parameters[i] + step_length * work.change[kPoseTerms + i];
      work.trial_parameters[i] = bounded(moved, -limits_[i], limits_[i]);
    }
    float* terms = work.shape_change.data();
    for (int i = 0; i < kPoseTerms; ++i) terms[i] = step_length * work.change[i];
    std::fill_n(terms + kPoseTerms, to_shape_.stride(), 0.0F);
    active_kernels().add_rows(to_shape_.view(), to_shape_.stride(), work.trial_parameters.data(),
                              terms + kPoseTerms);
    work.trial.pose = pose;
    std::ranges::fill(work.trial.parameters, 0.0F);
    space.advance(work.trial, terms);
  }

  Residual compare(Scratch& scratch, const Shape& shape, const float* c) const {
    const Kernels& kernels = active_kernels();
    const std::span<float> values = texture_.sample(scratch, shape);
    for (std::size_t i = 0; i < mean_.size(); ++i) values[i] = mean_[i] - values[i];
    kernels.add_rows(to_texture_.view(), to_texture_.stride(), c, values.data());
    float squared_norm = 0;
    kernels.dot_rows({values.data(), 1, to_texture_.stride()}, values.data(), &squared_norm);
    return {values, squared_norm};
  }

  Texture texture_;
  int modes_;
  int iterations_;
  std::vector<float> limits_;
  std::vector<float> mean_;
  Matrix to_texture_;
  Matrix to_shape_;
  Matrix from_shape_;
  Matrix update_;
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace

std::unique_ptr<Step> read_appearance_step(const Tensors& tensors, const ShapeSpace& space,
                                           ScratchPlan& plan) {
  return std::make_unique<AppearanceStep>(tensors, space, plan);
}

}  // namespace pdmcore
