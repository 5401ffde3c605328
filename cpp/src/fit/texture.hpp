// The shape-free texture of an active appearance model: the image under a piecewise-affine warp.
#pragma once

#include "fit/scratch.hpp"

namespace pdmcore {

class Texture {
 public:
  Texture(const Tensors& tensors, const ShapeSpace& space, Needs& needs);

  [[nodiscard]] int pixels() const { return pixels_; }
  /// 1 for grey; 3 for grey, blue − grey and red − grey; 8 for gradient orientations.
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] int size() const { return pixels_ * channels_; }
  [[nodiscard]] Mesh mesh() const;

  /// Writes `size()` values, one channel after another, then zeros up to a whole vector. Each
  /// channel's mean is 0, and the grey channel's deviation is 1; orientations are normalised
  /// locally.
  void sample(Scratch& scratch, const Shape& shape, float* out) const;
  /// The same texture as `size()` features, in an order of their own. Uses `scratch.floats[0]`.
  void sample(Scratch& scratch, const Shape& shape, std::uint8_t* out) const;

 private:
  void warp(Scratch& scratch, const Shape& shape, const Pose& frame) const;
  void sample_levels(Scratch& scratch, const Shape& shape, float* out) const;

  int pixels_;
  int channels_;
  float band_;  ///< how far the pixels reach outside the triangles, in model units
  float scale_;
  float floor_;
  std::vector<std::int32_t> corners_;
  std::vector<std::int32_t> ends_;
  Matrix places_;  ///< u, v, dx and dy
};

}  // namespace pdmcore
