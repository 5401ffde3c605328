// One level of the active appearance search of Cootes, Edwards and Taylor (1998). The combined
// parameters c give both the shape and the model's texture; a learned matrix turns the texture
// residual into a change of the pose and c, which is kept only if the residual then shrinks.
#include "fit/step.hpp"
#include "fit/texture.hpp"

namespace pdmcore {
namespace {

constexpr float kStepLengths[] = {1, 1.5F, 0.5F, 0.25F};

class AppearanceStep final : public Step {
 public:
  AppearanceStep(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
      : texture_(tensors.group("texture"), space, needs),
        modes_(tensors.length("limits", 0, limits::kTextureModes)),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        limits_(tensors.floats("limits", {modes_}, 0)),
        mean_(tensors.floats("mean", {texture_.size()})),
        to_texture_(tensors.matrix("to_texture", modes_, texture_.size())),
        to_shape_(tensors.matrix("to_shape", modes_, space.modes())),
        from_shape_(tensors.matrix("from_shape", space.modes(), modes_)),
        update_(tensors.matrix("update", kPoseTerms + modes_, texture_.size())) {
    Needs::raise(needs.floats, kPoseTerms + std::max(modes_, space.modes()));
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  void run(Scratch& scratch, Shape& shape) const override {
    const Kernels& kernels = active_kernels();
    float* c = scratch.appearance.data();
    if (!scratch.has_appearance) {
      std::fill_n(c, from_shape_.stride(), 0.0F);
      kernels.add_rows(from_shape_.view(), from_shape_.stride(), shape.parameters.data(), c);
      scratch.has_appearance = true;
    }
    float* change = scratch.floats[1].data();
    float* tried = scratch.floats[2].data();
    float error = compare(scratch, shape, c);
    for (int iteration = 0; iteration < iterations_; ++iteration) {
      kernels.dot_rows(update_.view(), scratch.floats[0].data(), change);
      bool improved = false;
      for (const float step : kStepLengths) {
        for (int i = 0; i < modes_; ++i) {
          tried[i] = bounded(c[i] + step * change[kPoseTerms + i], -limits_[i], limits_[i]);
        }
        place(scratch, shape, change, step, tried);
        const float new_error = compare(scratch, scratch.spare, tried);
        if (scratch.deadline.passed()) return;
        improved = new_error < error;
        if (improved) {
          error = new_error;
          break;
        }
      }
      if (!improved) return;
      std::copy_n(tried, modes_, c);
      shape = scratch.spare;
      if (!scratch.checkpoint(shape)) return;
    }
  }

 private:
  // Leaves in scratch.spare the shape for parameters `c`, with the pose moved by step × change.
  void place(Scratch& scratch, const Shape& shape, const float* change, float step,
             const float* c) const {
    float* terms = scratch.floats[3].data();
    for (int i = 0; i < kPoseTerms; ++i) terms[i] = step * change[i];
    std::fill_n(terms + kPoseTerms, to_shape_.stride(), 0.0F);
    active_kernels().add_rows(to_shape_.view(), to_shape_.stride(), c, terms + kPoseTerms);
    scratch.spare.pose = shape.pose;
    std::ranges::fill(scratch.spare.parameters, 0.0F);
    scratch.space.advance(scratch.spare, terms);
  }

  // Leaves the model's texture less the image's in scratch.floats[0], and returns its squared norm.
  float compare(Scratch& scratch, const Shape& shape, const float* c) const {
    const Kernels& kernels = active_kernels();
    float* residual = scratch.floats[0].data();
    texture_.sample(scratch, shape, residual);
    for (std::size_t i = 0; i < mean_.size(); ++i) residual[i] = mean_[i] - residual[i];
    kernels.add_rows(to_texture_.view(), to_texture_.stride(), c, residual);
    float error = 0;
    kernels.dot_rows({residual, 1, to_texture_.stride()}, residual, &error);
    return error;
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
};

}  // namespace

std::unique_ptr<Step> read_appearance_step(const Tensors& tensors, const ShapeSpace& space,
                                           Needs& needs) {
  return std::make_unique<AppearanceStep>(tensors, space, needs);
}

}  // namespace pdmcore
