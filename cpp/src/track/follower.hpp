// Follows one object's shape from frame to frame, with as few of the model's refits as possible.
//
// In each frame, call `predict`, then `step`, then `refit` for as long as `wants_refit`.
// Call `accept` last, if the object is still there.
#pragma once

#include "search/search.hpp"

namespace pdmcore {

/// Following and searching share this much work a frame, which keeps it near a millisecond.
inline constexpr Work kFrameWork = 900;

/// The best that is known of an object in the present frame.
struct Estimate {
  /// Has room for the search's results.
  explicit Estimate(const Search& search);
  /// Copies the search's best result.
  void take(const Search& search);

  Shape shape;
  Fit fit;
  float presence = 0;
  bool judged = false;  ///< False until a fit has been finished in this frame.
};

class Follower {
 public:
  /// Only the constructor allocates. The search must outlive the follower.
  explicit Follower(Search& search);

  /// Begins afresh from a find, which becomes the estimate.
  void start(const Estimate& find);
  /// Begins a frame. `pose` is where the object's motion should have taken the last shape.
  void predict(const Pose& pose);
  /// Makes the model's first refit. If the deadline cuts it short, call `resume` in a later frame.
  void step();
  /// Goes on with an unfinished `step`. The object has probably moved by `drift` pixels meanwhile.
  void resume(Point drift);
  /// Whether the estimate is in enough doubt for another refit in this frame.
  [[nodiscard]] bool wants_refit() const;
  /// Makes the next refit. Returns whether the search's result is better than the estimate.
  bool refit();
  /// Takes the search's result as the estimate.
  void take_refit();
  /// Makes the estimate the start for later frames.
  void accept();

  [[nodiscard]] const Estimate& estimate() const { return estimate_; }
  /// The last accepted shape.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The running mean of the accepted fits' confidence.
  [[nodiscard]] float usual_confidence() const { return usual_confidence_; }

 private:
  /// Why the result of `step` may need further refits.
  enum class Need {
    kNothing,
    kRetry,     ///< the confidence is no worse than usual, but may be low
    kWholeFit,  ///< the points moved beyond the first refit's reach, or it is provisional and
                ///< unsure
    kRecovery,  ///< the confidence has dropped, or the object seems to be gone
  };

  void end_step();
  void run_refit(const Refit& refit);
  /// The points' mean distance from the estimate's, as a share of the object's size.
  [[nodiscard]] float distance_from(const Shape& other) const;

  Search* search_;
  const ShapeSpace* space_;
  std::span<const Refit> refits_;
  Estimate estimate_;
  Shape shape_;
  /// Where the next step starts. It stays put while the object does, so that each frame repeats the
  /// same search, and noise cannot add up to a slow wander.
  Shape anchor_;
  bool is_still_ = false;
  Shape prediction_;
  Shape mirrored_;
  float usual_confidence_ = 0;

  Need need_ = Need::kNothing;
  std::size_t next_refit_ = 1;  ///< an index into `refits_`
  Work last_work_ = 0;          ///< of the last refit
  int backoff_ = 0;             ///< the frames to wait after all the refits have been tried
  int backoff_left_ = 0;
};

}  // namespace pdmcore
