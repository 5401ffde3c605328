// What a network step passes on to its judge.
#pragma once

#include <cstdint>
#include <vector>

#include "pdmcore/geometry.hpp"

namespace pdmcore {

struct NetworkEvidence {
  /// The last word of the network on one point, in the image's pixels.
  struct Landmark {
    Point place;
    float spread = 0;
    float visibility = 0;
  };

  std::vector<Landmark> landmarks;
  /// The side of the square that the network looked at, in pixels.
  float window_side = 1;
  /// The `Scratch::search_number` of the search in which it looked.
  std::uint64_t search_number = 0;
};

}  // namespace pdmcore
