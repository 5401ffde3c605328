#include "track/motion.hpp"

#include <numbers>

#include "base/numeric.hpp"

namespace pdmcore {
namespace {

// The standard deviation of an object's speed, in its own sizes a second.
constexpr float kUsualSpeed = 6;
// The time constant with which a velocity decays, in seconds.
constexpr float kPersistence = 1;
// A new find may be this many sizes from where the object really is.
constexpr float kLeastDeviation = 0.4F;
// The variance of a position about which nothing is known.
constexpr float kAnywhere = 1e6F;  // a variance

}  // namespace

void Motion::Axes::add(const Axes& other, float factor) {
  if (!in_range(place + other.place * factor)) return;
  place = place + other.place * factor;
  angle += other.angle * factor;
}

Motion::Motion(const Pose& pose)
    : position_{pose.shift, pose.angle()},
      mirrored_(pose.mirrored),
      velocity_variance_(kUsualSpeed * kUsualSpeed) {}

Point Motion::advance(float seconds) {
  const float kept = std::exp(-seconds / kPersistence);
  const float carried = kPersistence * (1 - kept);  // seconds' worth of the present velocity
  const Point before = position_.place;
  position_.add(velocity_, carried);
  unobserved_.add(velocity_, carried);
  velocity_.add(velocity_, kept - 1);

  const float gained = kUsualSpeed * kUsualSpeed * (1 - kept * kept);
  position_variance_ += carried * (2 * covariance_ + carried * velocity_variance_);
  position_variance_ += gained * carried * carried / 3;
  covariance_ = kept * (covariance_ + carried * velocity_variance_) + gained * carried / 2;
  velocity_variance_ = kept * kept * velocity_variance_ + gained;
  return position_.place - before;
}

void Motion::observe(const Pose& pose, float error) {
  // The angles of an object and its mirror image have nothing to do with each other.
  if (pose.mirrored != mirrored_) position_.angle = pose.angle();
  mirrored_ = pose.mirrored;
  const Axes residual{pose.shift - position_.place, std::remainder(pose.angle() - position_.angle,
                                                                   2 * std::numbers::pi_v<float>)};
  const float variance = position_variance_ + error * error;
  const float position_gain = position_variance_ / variance;
  const float velocity_gain = covariance_ / variance;
  position_.add(residual, position_gain);
  velocity_.add(residual, velocity_gain);
  velocity_variance_ = std::max(velocity_variance_ - velocity_gain * covariance_, 0.0F);
  covariance_ *= 1 - position_gain;
  position_variance_ = position_gain * error * error;
  unobserved_ = {};
}

void Motion::forget_position() { position_variance_ = kAnywhere; }

Pose Motion::predict(const Pose& pose) const {
  Pose next = Pose{std::cos(unobserved_.angle), std::sin(unobserved_.angle), {}} * pose;
  next.shift = pose.shift + unobserved_.place;
  return in_range(next.shift) && std::isfinite(next.a) ? next : pose;
}

float Motion::innovation(const Pose& pose, float size) const {
  const float deviation = std::sqrt(position_variance_ + kLeastDeviation * kLeastDeviation);
  return length(pose.shift - position_.place) / (size * deviation);
}

}  // namespace pdmcore
