#include "track/smoothing.hpp"

#include "base/numeric.hpp"
#include "base/require.hpp"
#include "pdmcore/tracker.hpp"

namespace pdmcore {
namespace {

// At rest, the points settle over this many seconds.
constexpr float kTimeConstant = 0.25F;
// The filter speeds up once the whole shape lags by this share of its size.
constexpr float kShapeLag = 0.005F;
// The filter speeds up for one point once it lags by this share of the size. One point is noisier.
constexpr float kPointLag = 0.008F;

// The jitter for which the lags are set, as a share of the size.
// Jitter is the mean change in the points' moves from one frame to the next, at rest.
constexpr float kUsualJitter = 0.0017F;
// The lags grow with an object's jitter, up to this factor.
constexpr float kMaxJitterFactor = 7;
// In each frame the estimate of the jitter is multiplied by one of these two factors.
// It settles at the lower quartile, which comes from the frames at rest if there are any.
constexpr float kJitterRise = 1.04F;
constexpr float kJitterFall = 0.89F;

float size_of_shape(std::span<const Point> points) {
  return length(bounds(points).size()) / std::sqrt(2.0F);
}

// Close to exp(−rate), and much cheaper.
float decay(float rate) { return 1 / (1 + rate * (1 + rate / 2)); }

}  // namespace

void check_smoothing(float smoothing) {
  require(smoothing >= 0 && std::isfinite(smoothing), "smoothing must be a number, 0 or more");
}

void smooth_step(std::span<Point> smoothed, std::span<const Point> raw, Seconds elapsed,
                 float smoothing, float jitter) {
  const float size = size_of_shape(raw) * smoothing * jitter;
  if (!(size > 0)) {
    std::ranges::copy(raw, smoothed.begin());
    return;
  }
  const float shape_lag = mean_distance(smoothed, raw) / (kShapeLag * size);
  const float resting_rate = bounded_seconds(elapsed) / (kTimeConstant * smoothing);
  const float shared_rate = resting_rate + shape_lag * shape_lag;
  const float per_pixel = 1 / (kPointLag * size);
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const Point behind = raw[i] - smoothed[i];
    const Point point_lag = behind * per_pixel;
    smoothed[i] = raw[i] - behind * decay(shared_rate + dot(point_lag, point_lag));
  }
}

void JitterEstimator::restart(std::span<const Point> raw) {
  std::ranges::copy(raw, last_.begin());
  std::ranges::fill(last_move_, Point{});
  factor_ = 1;
}

float JitterEstimator::observe(std::span<const Point> raw) {
  float change = 0;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const Point move = raw[i] - last_[i];
    change += length(move - last_move_[i]);
    last_move_[i] = move;
    last_[i] = raw[i];
  }
  const float usual = factor_ * kUsualJitter * size_of_shape(raw) * static_cast<float>(raw.size());
  factor_ =
      std::clamp(factor_ * (change > usual ? kJitterRise : kJitterFall), 1.0F, kMaxJitterFactor);
  return factor_;
}

void PDMCORE_ABI::smooth(std::span<Point> points, std::span<const Seconds> times, float smoothing) {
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
  const auto step = [&](std::span<Point> pass, std::size_t from, std::size_t to) {
    std::ranges::copy(frame(pass, from), frame(pass, to).begin());
    const Seconds elapsed = std::chrono::abs(times[to] - times[from]);
    smooth_step(frame(pass, to), frame(points, to), elapsed, smoothing);
  };
  for (std::size_t i = 1; i < times.size(); ++i) step(forward, i - 1, i);
  for (std::size_t i = times.size() - 1; i > 0; --i) step(backward, i, i - 1);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = (forward[i] + backward[i]) * 0.5F;
}

}  // namespace pdmcore
