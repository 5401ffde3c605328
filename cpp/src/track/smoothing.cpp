#include "track/smoothing.hpp"

#include "numeric.hpp"
#include "pdmcore/tracker.hpp"
#include "require.hpp"

namespace pdmcore {
namespace {

// At rest, the points settle over this many seconds.
constexpr float kTimeConstant = 0.25F;
// The filter opens when the whole shape, or one point, is this share of the shape's size behind.
// A single point is noisier, so it needs to go further.
constexpr float kShapeLag = 0.005F;
constexpr float kPointLag = 0.008F;

}  // namespace

void check_smoothing(float smoothing) {
  require(smoothing >= 0 && std::isfinite(smoothing), "smoothing must be a number, 0 or more");
}

void smooth_step(std::span<Point> smoothed, std::span<const Point> raw, Seconds elapsed,
                 float smoothing) {
  const float size = length(bounds(raw).size()) / std::sqrt(2.0F) * smoothing;
  if (!(size > 0)) {
    std::ranges::copy(raw, smoothed.begin());
    return;
  }
  const float shape_lag = mean_distance(smoothed, raw) / (kShapeLag * size);
  const auto seconds = static_cast<float>(std::min(elapsed.count(), 1e6));
  const float shared = seconds / (kTimeConstant * smoothing) + shape_lag * shape_lag;
  const float per_pixel = 1 / (kPointLag * size);
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const Point behind = raw[i] - smoothed[i];
    const float rate = shared + dot(behind * per_pixel, behind * per_pixel);
    smoothed[i] = raw[i] - behind * (1 / (1 + rate * (1 + rate / 2)));  // about exp(−rate)
  }
}

void smooth(std::span<Point> points, std::span<const Seconds> times, float smoothing) {
  check_smoothing(smoothing);
  if (times.empty() || points.empty()) return;
  require(points.size() % times.size() == 0, "there must be one shape for each time");
  require(std::ranges::all_of(points, in_range), "a point is NaN, infinite or beyond 1e7 pixels");
  const std::size_t count = points.size() / times.size();
  const auto frame = [count](std::span<Point> all, std::size_t i) {
    return all.subspan(i * count, count);
  };
  for (std::size_t i = 1; i < times.size(); ++i) {
    require((times[i] - times[i - 1]).count() >= 0, "the times must be numbers that never fall");
  }

  // The two passes lag in opposite directions, so their mean does not.
  std::vector<Point> forward(points.begin(), points.end());
  std::vector<Point> backward = forward;
  for (std::size_t i = 1, j = times.size() - 2; i < times.size(); ++i, --j) {
    std::ranges::copy(frame(forward, i - 1), frame(forward, i).begin());
    smooth_step(frame(forward, i), frame(points, i), times[i] - times[i - 1], smoothing);
    std::ranges::copy(frame(backward, j + 1), frame(backward, j).begin());
    smooth_step(frame(backward, j), frame(points, j), times[j + 1] - times[j], smoothing);
  }
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = (forward[i] + backward[i]) * 0.5F;
}

}  // namespace pdmcore
