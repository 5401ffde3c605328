#include "track/motion.hpp"

#include "base/numeric.hpp"

namespace pdmcore {
namespace {

// Motion is carried forward for at most this many seconds.
constexpr float kLongestPrediction = 1;

// The slower of two rates, or 0 if they point in opposite directions.
float common_part(float rate, float earlier) {
  return bounded(rate, std::min(earlier, 0.0F), std::max(earlier, 0.0F));
}

}  // namespace

void Motion::observe(const Pose& before, const Pose& after, float seconds) {
  if (seconds <= 0) return;
  const Pose change = Pose{after.a, after.b, {}} * Pose{before.a, before.b, {}}.inverse();
  const Point shift = after.shift - before.shift;
  const Rates rates{.shift = {shift.x / seconds, shift.y / seconds},
                    .rotation = change.angle() / seconds};
  agreed_ = {.shift = {common_part(rates.shift.x, latest_.shift.x),
                       common_part(rates.shift.y, latest_.shift.y)},
             .rotation = common_part(rates.rotation, latest_.rotation)};
  latest_ = rates;
}

Pose Motion::predict(const Pose& pose, float seconds) const {
  const float ahead = std::min(seconds, kLongestPrediction);
  const float angle = agreed_.rotation * ahead;
  Pose next = Pose{std::cos(angle), std::sin(angle), {}} * pose;
  next.shift = pose.shift + agreed_.shift * ahead;
  return in_range(next.shift) && std::isfinite(angle) ? next : pose;
}

}  // namespace pdmcore
