// Confidence and uncertainty for any fitter's result.
//
// A local expert looks at each landmark, and one more weighs all the descriptors together. From
// their opinions come two chances: that the shape lies on an object at all, and that it is then
// right. Their product is the confidence. A landmark's own opinion gives its expected error.
#pragma once

#include "fit/descriptors.hpp"

namespace pdmcore {

class Judge {
 public:
  /// The experts' mean match, their doubts alone, their mean move; the joint expert; how unlike
  /// the usual shapes this one is; a constant.
  using Cues = std::array<float, 6>;
  /// A landmark's usual error, its expert's move, and its chance of being covered.
  static constexpr int kPointCues = 3;

  Judge(const Tensors& tensors, const ShapeSpace& space, Needs& needs);

  /// Also leaves kPointCues for each point in `scratch.floats[1]`.
  Cues gather_cues(Scratch& scratch, const Shape& shape) const;
  /// Returns the confidence, and writes each point's expected error in pixels.
  float assess(Scratch& scratch, const Shape& shape, std::span<float> uncertainty) const;
  /// The expected error, in model units, of a fit about which nothing is known.
  [[nodiscard]] float blind_error() const { return error_weights_[kPointCues]; }

 private:
  Experts experts_;
  ByteMatrix joint_;
  std::vector<float> joint_line_;  ///< a gain and a bias
  std::vector<float> weights_;     ///< on the cues, for each of the two chances
  std::vector<float> usual_errors_;
  std::vector<float> error_weights_;
};

}  // namespace pdmcore
