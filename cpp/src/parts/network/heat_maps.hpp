// Reading a network's output. For P points, channel p is the logarithm of point p's heat map, up to
// a constant. Channel P + p holds the log odds that the point is in view, if it lies at that cell.
#pragma once

#include <span>

#include "pdmcore/geometry.hpp"
#include "simd/matrix.hpp"

namespace pdmcore {

/// What a heat map says of its point. Lengths are in cells, from the middle of the map.
struct Peak {
  /// The mean of the heat round the hottest cell. A second peak elsewhere does not pull it.
  Point place;
  /// The root mean square distance of all the heat from that place.
  float spread = 0;
  /// The chance that the point is in view.
  float visibility = 0;
};

class HeatMapReader {
 public:
  HeatMapReader() = default;
  /// For outputs of side × side cells, each of `channels` values.
  HeatMapReader(int points, int side, int channels);

  /// The result holds until the next call.
  std::span<const Peak> read(const float* output);

 private:
  [[nodiscard]] Peak peak_of(const float* output, int point) const;

  int channels_ = 0;
  // Each has a value, or a column, for each point.
  std::vector<float> peaks_;
  std::vector<int> peak_cells_;
  std::vector<float> log_odds_;  ///< summed over the cells, weighted by their heat
  Matrix row_heats_;
  Matrix column_heats_;
  std::vector<Peak> results_;
};

}  // namespace pdmcore
