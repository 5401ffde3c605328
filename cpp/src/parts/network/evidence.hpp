// What a network said of each point, in the image.
#pragma once

#include <cstdint>
#include <vector>

#include "pdmcore/geometry.hpp"

namespace pdmcore {

struct NetworkEvidence {
  /// A point's cues for the judge. The first two are logarithms of lengths in model units: the
  /// spread of its heat, and that together with its distance from the peak. The last is the log
  /// odds that it is in view.
  enum Cue : std::uint8_t { kLogSpread, kLogApart, kInView, kCueCount };

  /// The network's latest estimate of one point, in the image's pixels.
  struct Landmark {
    Point place;
    float spread = 0;
    float visibility = 0;
  };

  std::vector<Landmark> landmarks;
  /// The side of the square that the network looked at, in pixels.
  float window_side = 1;
};

}  // namespace pdmcore
