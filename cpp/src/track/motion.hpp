// Predicts an object's pose from how it moved in the last two frames.
#pragma once

#include <array>

#include "numeric.hpp"

namespace pdmcore {

class Motion {
 public:
  void observe(const Pose& before, const Pose& after, float seconds) {
    if (seconds <= 0) return;
    const Pose turn = Pose{after.a, after.b, {}} * Pose{before.a, before.b, {}}.inverse();
    const Point shift = after.shift - before.shift;
    const Rates rates{shift.x / seconds, shift.y / seconds, turn.angle() / seconds};
    // Only what both frames agree on is carried forward, so a single jump causes no overshoot.
    for (std::size_t i = 0; i < rates.size(); ++i) {
      steady_[i] = bounded(rates[i], std::min(last_[i], 0.0F), std::max(last_[i], 0.0F));
    }
    last_ = rates;
  }

  [[nodiscard]] Pose predict(const Pose& pose, float seconds) const {
    const float ahead = std::min(seconds, kLongestGuess);
    const float angle = steady_[2] * ahead;
    Pose next = Pose{std::cos(angle), std::sin(angle), {}} * pose;
    next.shift = pose.shift + Point{steady_[0], steady_[1]} * ahead;
    return in_range(next.shift) && std::isfinite(angle) ? next : pose;
  }

 private:
  using Rates = std::array<float, 3>;  ///< x, y and angle, each per second
  static constexpr float kLongestGuess = 1;

  Rates last_{};
  Rates steady_{};
};

}  // namespace pdmcore
