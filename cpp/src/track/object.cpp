#include "track/object.hpp"

#include "track/overrun.hpp"
#include "track/smoothing.hpp"

namespace pdmcore {
namespace {

// Each frame has this weight in the running mean of the presence.
constexpr float kPresenceRate = 0.25F;
// This presence confirms an object, however poor its fit. So does one sure fit.
constexpr float kConfirmedFrom = 0.99F;
// After this many steps in a row that the deadline cut, a frame only checks that the object is
// there. If even that is cut, or the model cannot do it, the step overruns the deadline.
constexpr int kCheckAfterCutSteps = 2;
// A glance that finds less change than this, under half of what tells two objects apart, is enough,
constexpr float kUnchangedBelow = 0.035F;
// for up to this many frames in a row.
constexpr int kMaxGlancesInARow = 15;

}  // namespace

TrackedObject::TrackedObject(Search& search)
    : search_(&search),
      follower_(search),
      track_{.points = follower_.shape().points, .fit = search.make_fit()} {}

void TrackedObject::begin(std::int64_t id, const AppearanceSampler& sampler) {
  track_.id = id;
  proven_ = false;
  confirmed_ = false;
  probation_frames_ = 0;
  take_hold(sampler);
  identity_ = Identity(appearance_, shape().pose);
}

void TrackedObject::resume(const AppearanceSampler& sampler) {
  take_hold(sampler);
  identity_.resume(appearance_, shape().pose);
}

void TrackedObject::take_hold(const AppearanceSampler& sampler) {
  follower_.start();
  appearance_ = sampler.sample(search_->scratch().pyramid.image(), shape().points);
  state_ = State::kHeld;
  unseen_for_ = {};
  unseen_frames_ = 0;
  steps_cut_ = 0;
  moved_ = false;
  pass_begun_ = false;
  seen_absent_ = false;
  usual_presence_ = estimate().presence;
  weigh_evidence();
  track_.fit = estimate().fit;
  track_.points = track_.fit.points;
}

void TrackedObject::weigh_evidence() {
  if (usual_presence_ >= kSureFrom) proven_ = true;
  if (usual_presence_ >= kConfirmedFrom || estimate().fit.confidence >= kSureFrom)
    confirmed_ = true;
}

void TrackedObject::hide() {
  state_ = State::kHidden;
  track_.fit.status = Status::kLost;
}

void TrackedObject::wait(Seconds elapsed) {
  frame_interval_ = elapsed;
  unseen_for_ += elapsed;
  if (state_ == State::kHeld) ++unseen_frames_;
  identity_.wait(bounded_seconds(elapsed));
}

void TrackedObject::step(bool goes_first) {
  Deadline& deadline = search_->scratch().deadline;
  const bool has_time = !deadline.passed();
  const auto follow = [&] { follower_.step(bounded_seconds(unseen_for_)); };
  if (steps_cut_ < kCheckAfterCutSteps || !has_time) {
    follow();
  } else if (steps_cut_ == kCheckAfterCutSteps && !has_one_step(search_->model())) {
    follower_.check();
  } else {
    overrun(deadline, follow);
  }
  if (estimate().judged) {
    steps_cut_ = 0;
  } else if (goes_first && has_time) {
    ++steps_cut_;
  }
}

void TrackedObject::refit() {
  if (follower_.needs_refit()) follower_.refit();
}

bool TrackedObject::looks_replaced(const AppearanceSampler& sampler) {
  const ImageView& frame = search_->scratch().pyramid.image();
  glanced_change_ = sampler.glance(frame, estimate().shape.points, appearance_);
  if (*glanced_change_ < kUnchangedBelow && glances_in_a_row_ < kMaxGlancesInARow) {
    ++glances_in_a_row_;
    return false;
  }
  glanced_change_.reset();
  glances_in_a_row_ = 0;
  appearance_ = sampler.sample(frame, estimate().shape.points);
  if (identity_.follows_on(appearance_)) return false;
  // If the picture under the old points is as it was, then only the fit has changed.
  return !identity_.follows_on(sampler.sample(frame, shape().points));
}

// An estimate that was not judged is shown, but nothing is learned from it.
void TrackedObject::accept(bool overlapped, float smoothing) {
  if (estimate().judged) {
    moved_ = follower_.accept(bounded_seconds(unseen_for_));
    const float presence = estimate().presence;
    const bool clear = !overlapped && presence >= std::min(kFoundFrom, usual_presence_);
    if (glanced_change_) {
      identity_.note_change(*glanced_change_);
    } else {
      identity_.see(appearance_);
    }
    if (clear) identity_.learn(shape().pose);
    usual_presence_ += kPresenceRate * (presence - usual_presence_);
    weigh_evidence();
    unseen_for_ = {};
    unseen_frames_ = 0;
  }
  publish(smoothing);
}

void TrackedObject::publish(float smoothing) {
  track_.fit = estimate().fit;
  smooth_step(track_.points, track_.fit.points, frame_interval_, smoothing);
  for (const Pin& pin : search_->scratch().pins) track_.points[pin.index] = pin.position;
}

bool TrackedObject::doubtful() const {
  return usual_presence_ < (proven_ ? kFoundFrom : kSureFrom);
}

}  // namespace pdmcore
