// A Kalman filter on an object's position and angle, whose velocities slowly decay.
//
// The three axes (x, y and angle) are alike, so they share one covariance.
// Lengths in the covariance are in units of the object's size.
#pragma once

#include "pdmcore/geometry.hpp"

namespace pdmcore {

class Motion {
 public:
  Motion() = default;
  /// Begins at a pose, with an unknown velocity.
  explicit Motion(const Pose& pose);

  /// Lets time pass. Returns how far the object has probably moved in it, in pixels.
  Point advance(float seconds);
  /// Takes in a fit whose place may be off by `error`, in sizes of the object.
  void observe(const Pose& pose, float error);
  /// Takes the object to be anywhere.
  void forget_position();

  /// Where a shape that was last observed in this pose should be now.
  [[nodiscard]] Pose predict(const Pose& pose) const;
  /// How far a pose is from the expected place, in deviations. `size` is the object's, in pixels.
  [[nodiscard]] float innovation(const Pose& pose, float size) const;

 private:
  struct Axes {
    Point place;      ///< in pixels
    float angle = 0;  ///< in radians

    /// Adds `other` × `factor`, unless that would take the place out of range.
    void add(const Axes& other, float factor);
  };

  Axes position_;
  Axes velocity_;    ///< for each second
  Axes unobserved_;  ///< the move since the last fit
  bool mirrored_ = false;
  float position_variance_ = 0;
  float covariance_ = 0;
  float velocity_variance_ = 0;
};

}  // namespace pdmcore
