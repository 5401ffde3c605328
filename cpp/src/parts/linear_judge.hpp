// The judge of format version 1, whose arithmetic is frozen with it.
//
// A local expert looks at each landmark, and one more weighs all the descriptors together. From
// their responses come two chances: that the shape lies on an object at all, and that it is then
// right. Their product is the confidence. A landmark's own response gives its expected error.
#pragma once

#include "parts/experts.hpp"
#include "parts/judge.hpp"

namespace pdmcore {

class LinearJudge final : public Judge {
 public:
  LinearJudge(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  Verdict assess(Scratch& scratch, const Shape& shape, const PointVerdicts& points) const override;
  [[nodiscard]] float blind_error() const override { return error_weights_.back(); }
  [[nodiscard]] const Experts* experts() const override { return &experts_; }
  /// It is calibrated on single searches, and about this many of a fit's searches differ.
  [[nodiscard]] float best_of_n_penalty() const override { return 3; }
  [[nodiscard]] bool trusts_agreement() const override { return false; }

 private:
  /// The experts' mean match, doubt and offset; the joint expert; the shape's distance; and 1.
  static constexpr int kCues = 6;
  /// A landmark's usual error, its expert's offset, and its chance of being occluded.
  static constexpr int kPointCues = 3;
  using PointCues = std::array<float, kPointCues>;

  struct Cues {
    std::array<float, kCues> fit;
    std::span<const PointCues> points;
  };

  struct Workspace {
    std::vector<PointCues> point_cues;
  };

  Cues gather_cues(Scratch& scratch, const Shape& shape) const;

  Experts experts_;
  ByteMatrix joint_;
  std::vector<float> joint_line_;  ///< a gain and a bias
  std::vector<float> weights_;     ///< on the cues, for each of the two chances
  std::vector<float> usual_errors_;
  std::vector<float> error_weights_;  ///< on a point's cues, then on the fit's doubt
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace pdmcore
