#include "track/follower.hpp"

namespace pdmcore {
namespace {

// Distances here are means over the points, as shares of the object's size.
// Judge any change to these constants by the score of experiments/tracker.py.

// Each frame has this weight in the running mean of the confidence.
constexpr float kConfidenceRate = 0.25F;
// A confidence below this share of the usual one is a real drop, and not just noise.
constexpr float kClearlyWorse = 0.85F;
// The wait doubles each time that all the refits have been tried, up to this many frames.
constexpr int kMaxRefitBackoff = 64;
// An object is still while it keeps this near to its anchor.
constexpr float kStillWithin = 0.012F;
// A minor mode is one whose standard deviation moves the points by less than this.
constexpr float kMinorMode = 0.003F;
// Each frame shrinks the parameters of minor modes by up to this share.
constexpr float kMinorModeDamping = 0.4F;
// A fit that is no worse than usual is retried only while the frame's work stays within this.
constexpr Work kRetryWork = 350;

// Keeps the shape's points, but in the pose of the other handedness that suits them best.
void mirror_pose(Shape& shape, const ShapeSpace& space) {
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

// An image says little about minor modes, so they would let the points creep along their edges.
void damp_minor_modes(Shape& shape, const ShapeSpace& space) {
  const auto points = static_cast<float>(space.points());
  const float minor_deviation = kMinorMode * space.extent() * std::sqrt(points);
  for (int mode = 0; mode < space.modes(); ++mode) {
    const float size = space.deviation(mode) / minor_deviation;
    shape.parameters[mode] *= 1 - kMinorModeDamping / (1 + size * size);
  }
  space.update(shape);
}

}  // namespace

Estimate::Estimate(const Search& search)
    : shape(search.model().space.make_shape()), fit(search.make_fit()) {}

void Estimate::take(const Search& search) {
  shape = search.shape();
  presence = search.presence();
  judged = search.judged();
  search.report(fit);
}

Follower::Follower(Search& search)
    : search_(&search),
      space_(&search.model().space),
      refits_(search.model().refits),
      estimate_(search),
      shape_(estimate_.shape),
      anchor_(shape_),
      prediction_(shape_),
      mirrored_(shape_) {}

void Follower::start(const Estimate& find) {
  estimate_ = find;
  shape_ = anchor_ = find.shape;
  is_still_ = false;
  usual_confidence_ = find.fit.confidence;
  next_refit_ = 1;
  need_ = Need::kNothing;
  backoff_ = backoff_left_ = 0;
}

void Follower::predict(const Pose& pose) {
  prediction_ = anchor_;
  if (!is_still_) prediction_.pose = pose;
  const Affine move(prediction_.pose * anchor_.pose.inverse());
  for (Point& point : prediction_.points) point = move(point);
  estimate_.shape = prediction_;
  estimate_.judged = false;
  need_ = Need::kNothing;
}

void Follower::step() {
  damp_minor_modes(prediction_, *space_);
  run_refit(refits_.front());
  end_step();
}

void Follower::resume(Point drift) {
  search_->resume(drift);
  end_step();
}

// A drop in confidence or a large move starts the refits again at once.
// A confidence that stays low gets one refit a frame, with a backoff.
void Follower::end_step() {
  if (!search_->judged()) return;
  estimate_.take(*search_);
  const Refit& first = refits_.front();
  const float confidence = estimate_.fit.confidence;
  if (confidence < kClearlyWorse * usual_confidence_ || estimate_.presence < kLostBelow) {
    need_ = Need::kRecovery;
  } else if (distance_from(prediction_) > first.reach ||
             (first.is_provisional && confidence < kSureFrom)) {
    need_ = Need::kWholeFit;
  } else {
    if (backoff_left_ == 0) need_ = Need::kRetry;
    backoff_left_ = std::max(backoff_left_ - 1, 0);
    return;
  }
  next_refit_ = 1;
  backoff_ = backoff_left_ = 0;
}

bool Follower::wants_refit() const {
  if (need_ == Need::kNothing || refits_.size() == 1) return false;
  if (need_ == Need::kWholeFit) return true;
  if (estimate_.fit.confidence >= kSureFrom) return false;
  const Work work = search_->work_done() + last_work_;
  return need_ == Need::kRecovery ? next_refit_ == 1 || work <= kFrameWork : work <= kRetryWork;
}

bool Follower::refit() {
  run_refit(refits_[next_refit_]);
  if (!search_->judged()) return false;
  // After a large move the estimate is less exact than its confidence says, so a refit with
  // slightly lower odds may replace it.
  const float odds_factor = need_ == Need::kWholeFit ? kClearlyWorse : 1;
  const bool overrules = next_refit_ == 1 && refits_.front().is_provisional;
  if (++next_refit_ == refits_.size()) {
    next_refit_ = 1;
    backoff_ = backoff_left_ = std::min(2 * backoff_ + 1, kMaxRefitBackoff);
  }
  if (need_ != Need::kRecovery || next_refit_ == 1) need_ = Need::kNothing;
  return overrules || beats_odds(search_->confidence(), estimate_.fit.confidence, odds_factor) ||
         (estimate_.presence < kLostBelow && search_->presence() > estimate_.presence);
}

void Follower::take_refit() {
  estimate_.take(*search_);
  if (estimate_.fit.confidence > kClearlyWorse * usual_confidence_) need_ = Need::kNothing;
}

void Follower::run_refit(const Refit& refit) {
  const Work before = search_->work_done();
  search_->forget();
  const Pose& pose = estimate_.presence < kLostBelow ? prediction_.pose : estimate_.shape.pose;
  if (refit.start == Refit::Start::kMeanShape) {
    search_->attempt(pose * refit.change);
  } else if (refit.start == Refit::Start::kMirrored) {
    mirrored_ = prediction_;
    mirror_pose(mirrored_, *space_);
    search_->attempt(mirrored_);
  } else {
    search_->attempt(prediction_, refit.first_step);
  }
  last_work_ = search_->work_done() - before;
}

void Follower::accept() {
  is_still_ = distance_from(anchor_) < kStillWithin;
  shape_ = estimate_.shape;
  if (!is_still_) anchor_ = shape_;
  usual_confidence_ += kConfidenceRate * (estimate_.fit.confidence - usual_confidence_);
}

float Follower::distance_from(const Shape& other) const {
  const float size = space_->extent() * other.pose.scale();
  return mean_distance(estimate_.shape.points, other.points) / size;
}

}  // namespace pdmcore
