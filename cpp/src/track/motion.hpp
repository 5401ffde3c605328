// Predicts an object's pose in the next frame from how it moved in the last two.
#pragma once

#include "pdmcore/geometry.hpp"

namespace pdmcore {

class Motion {
 public:
  /// Notes that the pose went from `before` to `after` in so many seconds.
  void observe(const Pose& before, const Pose& after, float seconds);
  /// Where an object that had this pose will be so many seconds later.
  [[nodiscard]] Pose predict(const Pose& pose, float seconds) const;

 private:
  struct Rates {
    Point shift;         ///< In pixels a second.
    float rotation = 0;  ///< In radians a second.
  };

  Rates latest_;
  /// What the last two frames agree on. Only this is carried forward, so that a single jump causes
  /// no overshoot.
  Rates agreed_;
};

}  // namespace pdmcore
