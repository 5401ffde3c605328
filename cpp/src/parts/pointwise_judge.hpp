// A judge that looks at each point before it judges the whole fit.
//
// A local expert responds to each landmark's descriptor. One small network, shared by all points,
// weighs a point's response against those round it. It gives the point's expected error, the chance
// that it is hidden, and the chance that it is in view and yet far off. A logistic regression on
// those, pooled over the points, gives the confidence.
#pragma once

#include "parts/experts.hpp"
#include "parts/findings.hpp"
#include "parts/judge.hpp"

namespace pdmcore {

class PointwiseJudge final : public Judge {
 public:
  /// Four signs of a point's state, then their means near it, further out and over the whole shape.
  /// The steps' own cues follow these, each with its mean over the shape.
  static constexpr std::array kCueNames{
      "match",          "offset",       "occluded",       "contrast",        //
      "near_match",     "near_offset",  "near_occluded",  "near_contrast",   //
      "far_match",      "far_offset",   "far_occluded",   "far_contrast",    //
      "whole_match",    "whole_offset", "whole_occluded", "whole_contrast",  //
      "centre_contrast"};
  static constexpr std::array kPooledNames{"log_mean_error",  "log_rms_error", "log_mean_astray",
                                           "log_astray_odds", "mean_hidden",   "constant"};
  /// A point has this many neighbours near it, and as many further out.
  static constexpr int kNeighbours = 4;
  /// The network's outputs are held within this of 0.
  static constexpr float kMaxOutput = 12;

  PointwiseJudge(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  /// One row for each cue that `assess` last read, with a column for each point.
  [[nodiscard]] const Matrix& last_cues(Scratch& scratch) const { return scratch[workspace_].cues; }
  Verdict assess(Scratch& scratch, const Shape& shape, const PointVerdicts& points) const override;
  [[nodiscard]] float blind_error() const override { return blind_error_; }
  [[nodiscard]] const Experts* experts() const override { return &experts_; }
  /// A candidate is a rougher start than a box, and a fit from one that this judge is only just
  /// sure of often has a part that has not arrived.
  [[nodiscard]] float polishes_below() const override { return 0.98F; }

 private:
  enum Output { kError, kHidden, kAstray, kOutputs };
  enum class Ring { kNear, kFar };

  struct Signs {
    static constexpr int kCount = 4;
    std::array<float, kCount> values{};

    Signs& operator+=(const Signs& other);
    Signs operator*(float factor) const;
  };

  struct Workspace {
    std::vector<Signs> own;
    std::vector<Signs> near_means;
    std::vector<Signs> far_means;
    Matrix cues;
    Matrix units;
    Matrix outputs;
  };

  const Matrix& gather_cues(Scratch& scratch, const Shape& shape) const;
  void average_ring(Ring ring, std::span<const Signs> signs, std::span<Signs> means) const;
  static void write_rows(std::span<const Signs> signs, Matrix& cues, int first_row);
  /// The exponential of each output, by rows: an error in model units, and two odds.
  Matrix& run_network(const Matrix& cues, Workspace& work) const;

  Experts experts_;
  WorkspaceKey<Findings> findings_;
  int cue_count_;
  std::vector<std::int32_t> neighbours_;
  Matrix unit_weights_;
  Matrix unit_biases_;  ///< each point has its own
  Matrix output_weights_;
  std::vector<float> output_biases_;
  std::vector<float> confidence_weights_;
  std::vector<float> error_gains_;  ///< at a confidence of 0, and of 1
  float hidden_error_;
  float blind_error_;
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace pdmcore
