// A low-pass filter for shapes whose rate rises with the distance moved.
//
// Like the one-euro filter (Casiez, Roussel and Vogel, 2012) it is exponential smoothing with an
// adaptive rate. But the rate follows the distance between the new and the smoothed points, not a
// filtered speed, so it reacts within the frame, never overshoots, and bounds the lag at any speed.
#pragma once

#include <algorithm>
#include <span>

#include "pdmcore/fitter.hpp"

namespace pdmcore {

/// A time as a float. It is capped at many days, so that its products stay finite.
inline float bounded_seconds(Seconds time) {
  constexpr double kLongest = 1e6;
  return static_cast<float>(std::min(time.count(), kLongest));
}

/// Throws Error unless `smoothing` is a finite number, 0 or more.
void check_smoothing(float smoothing);

/// Moves `smoothed` towards `raw`, which was measured `elapsed` later. The distances at which the
/// filter speeds up are multiplied by `jitter`.
void smooth_step(std::span<Point> smoothed, std::span<const Point> raw, Seconds elapsed,
                 float smoothing, float jitter = 1);

/// Measures how much one object's fits jitter, so that the filter can smooth that much away.
class JitterEstimator {
 public:
  explicit JitterEstimator(std::size_t points) : last_(points), last_move_(points) {}

  void restart(std::span<const Point> raw);
  /// Takes in a frame's points. Returns the factor, 1 or more, to give to `smooth_step`.
  float observe(std::span<const Point> raw);

 private:
  std::vector<Point> last_;
  std::vector<Point> last_move_;
  float factor_ = 1;
};

}  // namespace pdmcore
