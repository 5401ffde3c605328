// The judge of a Network in files of format version 2. It reads the heat maps alone.
#pragma once

#include <array>

#include "parts/findings.hpp"
#include "parts/judge.hpp"
#include "parts/network/evidence.hpp"

namespace pdmcore {

class NetworkJudge final : public Judge {
 public:
  /// A point's doubt is the spread of its heat map and its distance from the shape, taken together,
  /// as a share of the shape's longer side. The first two cues are the logarithms of its mean and
  /// its largest value, each weighted by visibility.
  static constexpr std::array kCueNames{"mean_doubt", "worst_doubt", "visibility", "constant"};

  NetworkJudge(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  Verdict assess(Scratch& scratch, const Shape& shape, const PointVerdicts& points) const override;
  [[nodiscard]] float blind_error() const override { return blind_error_; }

 private:
  std::vector<float> weights_;  ///< the log odds of presence, then those of being right
  float error_gain_;            ///< a point's expected error is gain × doubt ^ power
  float error_power_;
  float blind_error_;
  WorkspaceKey<NetworkEvidence> evidence_;
  WorkspaceKey<Findings> findings_;
};

}  // namespace pdmcore
