// Confidence and uncertainty for any fitter's result.
//
// Panels of local experts look at the landmarks, at a fine and a coarse scale. A logistic function
// of their summed opinions is the chance that the fit is right, and a linear function of each
// landmark's own opinion is its expected error.
#pragma once

#include "fit/descriptors.hpp"

namespace pdmcore {

class Judge {
 public:
  static constexpr int kMaxPanels = 3;
  static constexpr int kCuesPerPanel = 3;
  static constexpr int kMaxCues = kMaxPanels * kCuesPerPanel + 2;
  /// A landmark's usual error, its expert's move, and its chance of being covered.
  static constexpr int kPointCues = 3;

  Judge(const Tensors& tensors, const ShapeSpace& space, Needs& needs);

  [[nodiscard]] int cue_count() const { return static_cast<int>(weights_.size()); }

  /// Writes `cue_count()` cues, and leaves kPointCues for each point in `scratch.floats[1]`.
  void gather_cues(Scratch& scratch, const Shape& shape, float* cues) const;
  /// Returns the confidence, and writes each point's expected error in pixels.
  float assess(Scratch& scratch, const Shape& shape, std::span<float> uncertainty) const;
  /// The expected error, in model units, of a fit about which nothing is known.
  [[nodiscard]] float blind_error() const { return error_weights_[kPointCues]; }

 private:
  std::vector<Experts> panels_;  ///< the first has an expert for every point
  std::vector<float> weights_;
  std::vector<float> usual_errors_;
  std::vector<float> error_weights_;
};

}  // namespace pdmcore
