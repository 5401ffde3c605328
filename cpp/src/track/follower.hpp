// Follows one object's shape from frame to frame, with as few of the model's efforts as each needs.
//
// A frame is `predict`, `step`, any number of `climb`, and `accept` if the object is still there.
#pragma once

#include "search/search.hpp"

namespace pdmcore {

/// Following and searching share this much work a frame, which keeps it near a millisecond.
inline constexpr Work kFrameWork = 900;

/// The best that is known of an object in the present frame.
struct Estimate {
  /// Has room for the search's results.
  explicit Estimate(const Search& search);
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
  /// Begins a frame, in which the last shape should have this pose.
  void predict(const Pose& pose);
  /// Makes the first effort. If the deadline cuts that short, `resume` goes on in a later frame.
  void step();
  void resume(Point drift);
  /// Whether the estimate is in enough doubt for another effort in this frame.
  [[nodiscard]] bool wants_to_climb() const;
  /// Makes that effort. Returns whether the search then holds a better result than the estimate.
  bool climb();
  /// Takes the search's result as the estimate.
  void improve();
  /// Makes the estimate the start for later frames.
  void accept();

  [[nodiscard]] const Estimate& estimate() const { return estimate_; }
  /// The last accepted shape.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] float usual_confidence() const { return usual_confidence_; }

 private:
  /// What the first effort's result calls for.
  enum class Need { kNothing, kAnotherTry, kFurtherReach, kRescue };

  void end_step();
  void make(const Effort& effort);
  /// The points' mean distance from the estimate's, as a share of the object's size.
  [[nodiscard]] float distance_from(const Shape& other) const;

  Search* search_;
  const ShapeSpace* space_;
  std::span<const Effort> ladder_;
  Estimate estimate_;
  Shape shape_;
  /// Where the next step starts. It stays put while the object does, so that each frame repeats the
  /// same search, and noise cannot add up to a slow wander.
  Shape anchor_;
  bool is_still_ = false;
  Shape guess_;
  Shape turned_;
  float usual_confidence_ = 0;

  Need need_ = Need::kNothing;
  std::size_t rung_ = 1;  ///< the next effort to make
  Work last_work_ = 0;    ///< that of the last effort
  int rest_ = 0;          ///< the frames between two climbs of the whole ladder
  int frames_to_rest_ = 0;
};

}  // namespace pdmcore
