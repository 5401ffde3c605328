// All that the tracker keeps about one object.
#pragma once

#include "pdmcore/tracker.hpp"
#include "track/existence.hpp"
#include "track/follower.hpp"
#include "track/identity.hpp"
#include "track/motion.hpp"
#include "track/smoothing.hpp"

namespace pdmcore {

struct TrackedObject {
  enum class State {
    kFree,       ///< an unused slot
    kTentative,  ///< followed, but it has no id yet, and the caller is not told of it
    kHeld,       ///< followed, and reported under its id
    kHidden,     ///< lost, but its id is kept
  };

  /// Only the constructor allocates. The search must outlive the object.
  explicit TrackedObject(Search& search)
      : follower(search),
        track{.points = follower.shape().points, .fit = search.make_fit()},
        jitter(track.points.size()) {}

  [[nodiscard]] bool is_followed() const {
    return state == State::kTentative || state == State::kHeld;
  }
  [[nodiscard]] const Estimate& estimate() const { return follower.estimate(); }
  /// Whether it may be no object, or its points may be wrong.
  [[nodiscard]] bool is_doubtful() const {
    return !existence.is_certain() && follower.usual_confidence() < kSureFrom;
  }

  State state = State::kFree;
  Follower follower;
  Motion motion;
  Existence existence;
  Identity identity;
  Appearance appearance;  ///< of the estimate
  Track track;
  JitterEstimator jitter;

  Point drift;  ///< its expected move since the last frame, in pixels
  Seconds unseen_for{};
  int unseen_frames = 0;
  bool is_new = false;  ///< whether it was found in this frame, so that there is nothing to smooth
};

}  // namespace pdmcore
