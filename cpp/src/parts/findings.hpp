// What a model's steps find beside the shape. The judge and the fit's result read it.
#pragma once

#include <cstdint>
#include <vector>

#include "simd/matrix.hpp"

namespace pdmcore {

/// A step sizes the fields that it fills as it loads. The others stay empty.
struct Findings {
  /// A row for each sign of how well the step did, with a column for each point.
  Matrix cues;
  /// Each cue's mean over the points.
  std::vector<float> mean_cues;
  /// Each point's, in pixels.
  std::vector<float> depth;
  /// The step's own estimate of each attribute, which `Attributes` weighs.
  std::vector<float> attributes;
  /// The `Scratch::search_number` of the search in which they were found.
  std::uint64_t search_number = 0;
};

}  // namespace pdmcore
