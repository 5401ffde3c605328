// Gradient-orientation descriptors at landmarks.
#pragma once

#include "parts/features.hpp"

namespace pdmcore {

class Descriptors final : public Features {
 public:
  Descriptors(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  [[nodiscard]] std::span<const std::int32_t> points() const { return points_; }
  [[nodiscard]] int count() const { return static_cast<int>(points_.size()); }
  [[nodiscard]] int size() const override { return count() * kDescriptorSize; }
  /// Samples to a model unit.
  [[nodiscard]] float scale() const { return scale_; }

  std::span<const std::uint8_t> features(Scratch& scratch, const Shape& shape) const override;
  /// What `features` gave when it was last called with this scratch.
  [[nodiscard]] std::span<const std::uint8_t> last_features(Scratch& scratch) const {
    return std::span(scratch[workspace_].features).first(size());
  }

 private:
  struct Workspace {
    Buffer<float> x;  ///< of each descriptor, in cells
    Buffer<float> y;
    Buffer<std::uint8_t> features;
  };

  std::vector<std::int32_t> points_;
  float scale_;
  float floor_;
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace pdmcore
