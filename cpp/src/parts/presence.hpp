// The chance that a fitted shape lies on an object at all, however hard that object is to see.
//
// It is a linear function of the descriptors that the judge has just read and of a few cues,
// learned from the very things that the search mistakes for the object.
#pragma once

#include "parts/experts.hpp"
#include "parts/findings.hpp"

namespace pdmcore {

class Presence {
 public:
  /// The mean of the experts' log odds of a match, and how unlikely the shape is.
  /// The means of the steps' own cues follow these.
  using Cues = std::array<float, 2>;

  /// `experts` are the judge's, and must outlive this.
  Presence(const Tensors& tensors, ScratchPlan& plan, const Experts& experts);

  /// Both are for the shape that the judge has assessed last.
  static Cues cues(const Experts& experts, Scratch& scratch, const Shape& shape);
  [[nodiscard]] float chance(Scratch& scratch, const Shape& shape) const;

 private:
  const Experts* experts_;
  WorkspaceKey<Findings> findings_;
  ByteMatrix weights_;
  float gain_;  ///< The log odds are gain × (weights · descriptors) + cue weights · cues + bias.
  std::vector<float> cue_weights_;
  float bias_;
};

}  // namespace pdmcore
