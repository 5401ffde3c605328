// The shape-free texture of an active appearance model: the image under a piecewise-affine warp.
#pragma once

#include "parts/features.hpp"

namespace pdmcore {

class Texture final : public Features {
 public:
  Texture(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  [[nodiscard]] int pixels() const { return pixels_; }
  /// 1 for grey; 3 for grey, blue − grey and red − grey; 8 for gradient orientations.
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] int size() const override { return pixels_ * channels_; }
  [[nodiscard]] Mesh mesh() const;

  /// `size()` values, one channel after another, with zeros after them up to a whole vector. Each
  /// channel's mean is 0, and the grey channel's deviation is 1; orientations are normalised
  /// locally. They are the caller's to change until the next texture is sampled.
  std::span<float> sample(Scratch& scratch, const Shape& shape) const;
  /// The same texture as bytes, in an order of their own.
  std::span<const std::uint8_t> features(Scratch& scratch, const Shape& shape) const override;

 private:
  struct Workspace {
    std::vector<Point> vertices;
    Buffer<float> x;  ///< of each pixel
    Buffer<float> y;
    Buffer<std::int16_t> grey;
    Buffer<std::int16_t> colour;
    Buffer<float> values;
    Buffer<std::uint8_t> features;
  };

  void warp(const Shape& shape, const Pose& frame, Workspace& work) const;
  void sample_levels(Scratch& scratch, const Shape& shape, float* out) const;

  int pixels_;
  int channels_;
  float band_;  ///< how far the pixels reach outside the triangles, in model units
  float scale_;
  float floor_;
  std::vector<std::int32_t> corners_;
  std::vector<std::int32_t> ends_;
  Matrix places_;  ///< u, v, dx and dy
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace pdmcore
