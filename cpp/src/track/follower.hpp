// Follows one object's shape from frame to frame, with as little of a whole fit as each needs.
//
// A frame is `step`, then `refit` if that is called for, then `try_other_starts`, then `accept` if
// the object is still there.
#pragma once

#include "search/search.hpp"
#include "track/motion.hpp"
#include "track/other_starts.hpp"

namespace pdmcore {

/// The best that is known of an object in the present frame.
struct Estimate {
  Shape shape;
  Fit fit;
  float presence = 0;
  bool judged = false;  ///< False if the deadline came before any fit was finished.
};

/// Whether the model is one step that iterates by itself, as a Network is. Then every frame is a
/// whole fit, and the judge may have nothing to go on unless that step has just run.
inline bool has_one_step(const ModelData& model) { return model.steps.size() == 1; }

class Follower {
 public:
  /// Only the constructor allocates. The search must outlive the follower.
  explicit Follower(Search& search);

  /// Begins afresh from the search's result, which becomes the estimate.
  void start();
  /// Runs the fine steps from where the object should be, `seconds` after it was last accepted.
  void step(float seconds);
  /// Only judges what the last frame's unfinished `step` left, for when time allows no more.
  void check();
  /// Whether the fine steps alone are not to be trusted in this frame.
  [[nodiscard]] bool needs_refit() const { return need_ != Need::kNothing; }
  void refit();
  /// While the fit is in doubt, goes on with a round of other starts, and keeps a better result.
  void try_other_starts();
  /// Makes the estimate the start for later frames. Returns whether the object has moved.
  bool accept(float seconds);

  [[nodiscard]] const Estimate& estimate() const { return estimate_; }
  /// This frame's confidence or the usual one, whichever is higher.
  [[nodiscard]] float confidence() const;
  /// Whether the points are probably wrong, in this frame and of late.
  [[nodiscard]] bool poorly_fitted() const;
  /// The last accepted shape.
  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  enum class Need { kNothing, kFineStepsAgain, kWholeFit, kFreshStart };

  void run_fine_steps();
  void run_whole_fit();
  void start_afresh();
  void try_start(const Pose& start);
  void finish_as_usual();
  void take_result();
  /// Takes the search's result unless it is clearly worse than the estimate.
  void offer_result();
  [[nodiscard]] Need diagnose() const;
  /// These give shares of the object's size. A deformation leaves the pose out.
  [[nodiscard]] float distance_from(const Shape& other) const;
  [[nodiscard]] float furthest_point_from(const Shape& other) const;
  [[nodiscard]] float deformation_from(const Shape& other) const;

  Search* search_;
  const ShapeSpace* space_;
  Estimate estimate_;
  Shape guess_;
  Shape shape_;
  /// Where the next step starts. It stays put while the object does, so that each frame repeats the
  /// same search, and noise cannot add up to a slow wander.
  Shape anchor_;
  /// What the step from the anchor first gave, once `at_rest_` is set.
  Shape rest_;
  bool at_rest_ = false;
  Motion motion_;
  float usual_confidence_ = 0;
  Need need_ = Need::kNothing;

  /// The estimate in the last frame that had a whole fit.
  Shape refitted_;
  /// How many more frames get a whole fit, because a recent one corrected the fine steps.
  int refits_owed_ = 0;
  OtherStarts other_starts_;
  int poor_frames_ = 0;
  /// Whether the last fresh start was the mirror image.
  bool turns_over_ = false;
};

}  // namespace pdmcore
