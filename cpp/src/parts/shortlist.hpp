// The places at which a detector thinks that an object may lie.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "pdmcore/geometry.hpp"

namespace pdmcore {

struct Candidate {
  /// Takes the mean shape to where the object may be.
  Pose pose;
  /// Higher is likelier. A candidate with a positive score is worth a fit.
  float score = 0;
};

/// The score of a place that is tried first, whatever the image shows there. As it is only a guess,
/// it does not stand in for the detector's candidates near it.
inline constexpr float kTryFirst = std::numeric_limits<float>::max();

/// The best few candidates, best first, no two in one place. Only the constructor allocates.
class Shortlist {
 public:
  /// `extent` is the object's size in model units.
  Shortlist(int capacity, float extent);

  /// Empties the list. From now on it takes only candidates that score above `min_score`.
  void clear(float min_score = 0);
  /// Whether a candidate with this score could enter, so that a detector need not build the rest.
  [[nodiscard]] bool wants(float score) const { return score > score_to_beat_; }
  void offer(const Candidate& candidate);
  [[nodiscard]] std::span<const Candidate> candidates() const { return candidates_; }

 private:
  std::size_t capacity_;
  float extent_;
  float min_score_ = 0;
  float score_to_beat_ = 0;
  std::vector<Candidate> candidates_;
};

}  // namespace pdmcore
