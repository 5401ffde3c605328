#include "track/follower.hpp"

namespace pdmcore {
namespace {

// Distances here are means over the points, as shares of the object's size.

// Each frame has this weight in the running mean of the confidence.
constexpr float kConfidenceRate = 0.25F;
// A confidence below this share of the usual one is a surprise, and not just noise.
constexpr float kClearlyWorse = 0.85F;
// Each climb of the whole ladder in vain doubles the rest before the next, up to this many frames.
constexpr int kLongestRest = 64;
// An object is still while it keeps this near to its anchor.
constexpr float kStillWithin = 0.012F;
// A minor mode is one whose standard deviation moves the points by less than this.
constexpr float kMinorMode = 0.003F;
// Each frame forgets up to this share of the minor modes.
constexpr float kForgetting = 0.4F;
// Efforts on a doubt that is no surprise end at this much work in a frame.
constexpr Work kDoubtWork = 350;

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

// An image says little about minor modes, so they would let the points creep along their edges.
void forget_minor_modes(Shape& shape, const ShapeSpace& space) {
  const auto points = static_cast<float>(space.points());
  const float minor_deviation = kMinorMode * space.extent() * std::sqrt(points);
  for (int mode = 0; mode < space.modes(); ++mode) {
    const float size = space.deviation(mode) / minor_deviation;
    shape.parameters[mode] *= 1 - kForgetting / (1 + size * size);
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
      ladder_(search.model().ladder),
      estimate_(search),
      shape_(estimate_.shape),
      anchor_(shape_),
      guess_(shape_),
      turned_(shape_) {}

void Follower::start(const Estimate& find) {
  estimate_ = find;
  shape_ = anchor_ = find.shape;
  is_still_ = false;
  usual_confidence_ = find.fit.confidence;
  rung_ = 1;
  need_ = Need::kNothing;
  rest_ = frames_to_rest_ = 0;
}

void Follower::predict(const Pose& pose) {
  guess_ = anchor_;
  if (!is_still_) guess_.pose = pose;
  const Affine move(guess_.pose * anchor_.pose.inverse());
  for (Point& point : guess_.points) point = move(point);
  estimate_.shape = guess_;
  estimate_.judged = false;
  need_ = Need::kNothing;
}

void Follower::step() {
  forget_minor_modes(guess_, *space_);
  make(ladder_.front());
  end_step();
}

void Follower::resume(Point drift) {
  search_->resume(drift);
  end_step();
}

// A surprise begins a new climb at once. Lasting doubt gets one effort a frame, with rests.
void Follower::end_step() {
  if (!search_->judged()) return;
  estimate_.take(*search_);
  if (estimate_.fit.confidence < kClearlyWorse * usual_confidence_ ||
      estimate_.presence < kLostBelow) {
    need_ = Need::kRescue;
  } else if (distance_from(guess_) > ladder_.front().reach) {
    need_ = Need::kFurtherReach;
  } else {
    if (frames_to_rest_ == 0) need_ = Need::kAnotherTry;
    frames_to_rest_ = std::max(frames_to_rest_ - 1, 0);
    return;
  }
  rung_ = 1;
  rest_ = frames_to_rest_ = 0;
}

bool Follower::wants_to_climb() const {
  if (need_ == Need::kNothing || ladder_.size() == 1) return false;
  if (need_ == Need::kFurtherReach) return true;
  if (estimate_.fit.confidence >= kSureFrom) return false;
  const Work work = search_->work_done() + last_work_;
  return need_ == Need::kRescue ? rung_ == 1 || work <= kFrameWork : work <= kDoubtWork;
}

bool Follower::climb() {
  make(ladder_[rung_]);
  if (!search_->judged()) return false;
  // A result that was beyond its effort's reach is less exact than its confidence says.
  const float odds = need_ == Need::kFurtherReach ? kClearlyWorse : 1;
  if (++rung_ == ladder_.size()) {
    rung_ = 1;
    rest_ = frames_to_rest_ = std::min(2 * rest_ + 1, kLongestRest);
  }
  if (need_ != Need::kRescue || rung_ == 1) need_ = Need::kNothing;
  return beats_odds(search_->confidence(), estimate_.fit.confidence, odds) ||
         (estimate_.presence < kLostBelow && search_->presence() > estimate_.presence);
}

void Follower::improve() {
  estimate_.take(*search_);
  if (estimate_.fit.confidence > usual_confidence_) need_ = Need::kNothing;
}

void Follower::make(const Effort& effort) {
  const Work before = search_->work_done();
  search_->forget();
  const Pose& pose = estimate_.presence < kLostBelow ? guess_.pose : estimate_.shape.pose;
  if (effort.start == Effort::Start::kMeanShape) {
    search_->attempt(pose * effort.change);
  } else if (effort.start == Effort::Start::kTurnedOver) {
    turned_ = guess_;
    turn_over(turned_, *space_);
    search_->attempt(turned_);
  } else {
    search_->attempt(guess_, effort.first_step);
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
