#include "track/follower.hpp"

#include "search/candidates.hpp"

namespace pdmcore {
namespace {

// Distances here are means over the points unless said otherwise, as shares of the object's size.

// The fine steps correct a start that is out by this much, and by twice as much if run twice.
constexpr float kFineReach = 0.02F;
// A confidence that falls below this share of an earlier one is clearly worse, and not just noise.
constexpr float kClearlyWorse = 0.7F;
// The fine steps keep a wrong point where it is, such as the tip of a finger that has bent. So a
// whole fit is due once the shape has deformed by this much since the last one,
constexpr float kRefitDeformation = 0.015F;
// unless the judge is this confident, as it is of a face that only talks.
constexpr float kNoRefitFrom = 0.95F;
// If a whole fit moves any one point by this much, the fine steps are failing on this object,
constexpr float kRefitCorrection = 0.045F;
// and this many more frames get one. These settings were chosen on clips of hands.
constexpr int kRefitsAfterCorrection = 30;
// A frame is let off that whole fit if its fine steps alone are this confident, as between blinks.
constexpr float kLetOffFrom = 0.98F;
// A doubtful fit tries one other start, and more until the frame has taken this much work.
constexpr Work kOtherStartsWork = 450;
// A start that ends this near to the fit has only repeated it.
constexpr float kRepeatsWithin = 0.025F;
// A fit is more likely wrong than right below this confidence.
constexpr float kPoorBelow = 0.5F;
// One that stays so gets a new round of starts after this many frames, as a cover may have gone.
constexpr int kPoorFramesPerRound = 60;
// Each frame has this weight in the running mean of the confidence.
constexpr float kConfidenceRate = 0.25F;
// An object is still while it keeps this near to its anchor,
constexpr float kNearAnchor = 0.012F;
// and this near to where it came to rest.
constexpr float kNearRest = 0.004F;
// A new track repeats the fine steps this often, to begin where later frames would take it anyway.
constexpr int kSettlingRounds = 3;
// A minor mode is one whose standard deviation moves the points by less than this.
constexpr float kMinorMode = 0.003F;
// Each frame forgets up to this share of the minor modes.
constexpr float kForgetting = 0.4F;

// Keeps the shape's points, but in the pose of the other handedness that suits them best.
void turn_over(Shape& shape, const ShapeSpace& space) {
  Point match;
  for (int i = 0; i < space.points(); ++i) {
    const Point p{-space.mean()[i].x, space.mean()[i].y};
    const Point q = shape.local[i];
    match = match + Point{dot(p, q), p.x * q.y - p.y * q.x};
  }
  const Pose change = rotation(std::atan2(match.y, match.x), true);
  const Pose back = change.inverse();
  for (int i = 0; i < space.points(); ++i) shape.local[i] = back.apply(shape.local[i]);
  shape.pose = shape.pose * change;
  space.adopt_local(shape);
}

}  // namespace

Follower::Follower(Search& search)
    : search_(&search),
      space_(&search.model().space),
      estimate_{.shape = space_->make_shape(), .fit = search.make_fit()},
      guess_(estimate_.shape),
      shape_(estimate_.shape),
      anchor_(estimate_.shape),
      rest_(estimate_.shape),
      refitted_(estimate_.shape),
      other_starts_(search.model()) {}

void Follower::start() {
  take_result();
  const int rounds = has_one_step(search_->model()) ? 0 : kSettlingRounds;
  for (int round = 0; round < rounds; ++round) {
    guess_ = estimate_.shape;
    run_fine_steps();
    offer_result();
  }
  shape_ = estimate_.shape;
  anchor_ = estimate_.shape;
  at_rest_ = false;
  motion_ = {};
  usual_confidence_ = estimate_.fit.confidence;
  need_ = Need::kNothing;
  refitted_ = estimate_.shape;
  refits_owed_ = 0;
  poor_frames_ = 0;
  other_starts_ = OtherStarts(search_->model());
  other_starts_.begin_round();
}

void Follower::step(float seconds) {
  guess_ = anchor_;
  guess_.pose = motion_.predict(anchor_.pose, seconds);
  run_fine_steps();
  take_result();
  need_ = diagnose();
  if (estimate_.judged && need_ != Need::kWholeFit) refits_owed_ = std::max(refits_owed_ - 1, 0);
}

void Follower::check() {
  const auto past_last_step = static_cast<int>(search_->model().steps.size());
  search_->forget();
  search_->attempt(estimate_.shape, past_last_step);
  take_result();
  estimate_.fit.status = Status::kDeadline;
  need_ = Need::kNothing;
}

Follower::Need Follower::diagnose() const {
  if (!estimate_.judged) return Need::kNothing;
  const float confidence = estimate_.fit.confidence;
  if (has_one_step(search_->model())) {
    // Another start is tried whenever it could do clearly better. A look at the whole image has
    // none.
    const bool start_matters = !search_->model().retries.empty();
    return start_matters && confidence < kClearlyWorse ? Need::kFreshStart : Need::kNothing;
  }
  const float correction = distance_from(guess_);
  if (estimate_.presence < kLostBelow) return Need::kWholeFit;
  if (confidence < kClearlyWorse * usual_confidence_) return Need::kWholeFit;
  if (correction > 2 * kFineReach) return Need::kWholeFit;
  if (refits_owed_ > 0 && confidence < kLetOffFrom) return Need::kWholeFit;
  const bool may_be_stale = !at_rest_ && confidence < kNoRefitFrom;
  if (may_be_stale && deformation_from(refitted_) > kRefitDeformation) return Need::kWholeFit;
  return correction > kFineReach ? Need::kFineStepsAgain : Need::kNothing;
}

void Follower::refit() {
  if (need_ == Need::kWholeFit) {
    refitted_ = estimate_.shape;
    run_whole_fit();
    const bool corrected = furthest_point_from(refitted_) > kRefitCorrection;
    refits_owed_ = corrected ? kRefitsAfterCorrection : std::max(refits_owed_ - 1, 0);
    // Where the fine steps are failing, they would undo what the whole fit has mended.
    if (refits_owed_ == 0) finish_as_usual();
    refitted_ = estimate_.shape;
    if (refits_owed_ > 0 || estimate_.fit.confidence < kPoorBelow) other_starts_.begin_round();
  } else if (need_ == Need::kFreshStart) {
    start_afresh();
  } else {
    finish_as_usual();
  }
  if (search_->scratch().deadline.missed()) estimate_.fit.status = Status::kDeadline;
}

// A model of one step has its fresh starts instead.
void Follower::try_other_starts() {
  if (has_one_step(search_->model()) || !estimate_.judged) return;
  if (estimate_.presence < kLostBelow) return;
  poor_frames_ = poorly_fitted() ? poor_frames_ + 1 : 0;
  if (poor_frames_ == kPoorFramesPerRound) {
    poor_frames_ = 0;
    other_starts_.begin_round();
  }
  while (estimate_.fit.confidence < kSureFrom) {
    if (search_->scratch().deadline.missed()) return;
    const std::optional<Pose> start = other_starts_.next(estimate_.shape, estimate_.fit.confidence);
    if (!start) return;
    try_start(*start);
    if (search_->work_done() > kOtherStartsWork) return;
  }
  other_starts_.end_round();
}

void Follower::try_start(const Pose& start) {
  search_->forget();
  search_->attempt(start);
  if (!search_->judged()) return;
  // Where the fine steps are failing, two fits may differ in no more than one finger.
  const bool may_be_done = refits_owed_ == 0 && estimate_.fit.confidence >= kFoundFrom;
  if (may_be_done && distance_from(search_->shape()) < kRepeatsWithin) {
    other_starts_.note_agreement();
  } else if (other_starts_.improves_on(estimate_.fit.confidence, search_->confidence())) {
    take_result();
    refitted_ = estimate_.shape;
  }
}

float Follower::confidence() const { return std::max(usual_confidence_, estimate_.fit.confidence); }

bool Follower::poorly_fitted() const { return confidence() < kPoorBelow; }

// Ends as an ordinary frame would have, had the move been foreseen. If the object has not deformed,
// its old shape goes with it, so that the points move together.
void Follower::finish_as_usual() {
  if (estimate_.presence < kLostBelow) return;
  if (deformation_from(shape_) > kFineReach) {
    guess_ = estimate_.shape;
  } else {
    guess_ = anchor_;
    guess_.pose = estimate_.shape.pose * shape_.pose.inverse() * anchor_.pose;
  }
  run_fine_steps();
  offer_result();
}

bool Follower::accept(float seconds) {
  const bool moved =
      distance_from(anchor_) > kNearAnchor || (at_rest_ && distance_from(rest_) > kNearRest);
  if (moved) {
    motion_.observe(shape_.pose, estimate_.shape.pose, seconds);
    anchor_ = estimate_.shape;
  } else {
    motion_ = {};
    if (!at_rest_) rest_ = estimate_.shape;
  }
  at_rest_ = !moved;
  shape_ = estimate_.shape;
  usual_confidence_ += kConfidenceRate * (estimate_.fit.confidence - usual_confidence_);
  return moved;
}

// The guess's minor modes are partly forgotten first. An image says little about them, so from
// frame to frame they would let the points creep along their edges.
void Follower::run_fine_steps() {
  const auto points = static_cast<float>(space_->points());
  const float minor_deviation = kMinorMode * space_->extent() * std::sqrt(points);
  for (int mode = 0; mode < space_->modes(); ++mode) {
    const float size = space_->deviation(mode) / minor_deviation;
    guess_.parameters[mode] *= 1 - kForgetting / (1 + size * size);
  }
  space_->update(guess_);
  search_->forget();
  search_->attempt(guess_, search_->model().tracking_step);
}

void Follower::run_whole_fit() {
  search_->forget();
  search_->attempt(guess_);
  const bool lost = std::max(search_->presence(), estimate_.presence) < kLostBelow;
  if (lost) search_->retry(kCandidateRetries);
  if (refits_owed_ > 0) {
    offer_result();
  } else if (search_->confidence() > estimate_.fit.confidence) {
    take_result();
  }
}

// The frame's step was a whole fit already. But the object may have turned over, as a hand does,
// or the last frame's shape may mislead. Frames take turns to try the two.
void Follower::start_afresh() {
  turns_over_ = space_->reflects() && !turns_over_;
  if (turns_over_) {
    turn_over(guess_, *space_);
  } else {
    space_->reset(guess_, guess_.pose);
  }
  search_->forget();
  search_->attempt(guess_);
  if (estimate_.fit.confidence < kClearlyWorse * search_->confidence()) take_result();
}

void Follower::take_result() {
  estimate_.shape = search_->shape();
  estimate_.presence = search_->presence();
  estimate_.judged = search_->judged();
  search_->report(estimate_.fit);
}

void Follower::offer_result() {
  if (!search_->judged()) return;
  if (search_->confidence() > kClearlyWorse * estimate_.fit.confidence) take_result();
}

float Follower::distance_from(const Shape& other) const {
  const float size = space_->extent() * other.pose.scale();
  return mean_distance(estimate_.shape.points, other.points) / size;
}

float Follower::furthest_point_from(const Shape& other) const {
  float furthest = 0;
  for (std::size_t i = 0; i < other.points.size(); ++i) {
    furthest = std::max(furthest, length(estimate_.shape.points[i] - other.points[i]));
  }
  return furthest / (space_->extent() * other.pose.scale());
}

float Follower::deformation_from(const Shape& other) const {
  const std::size_t count = other.points.size();
  return mean_distance(std::span(estimate_.shape.local).first(count), other.local) /
         space_->extent();
}

}  // namespace pdmcore
