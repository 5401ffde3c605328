#include "track/lookout.hpp"

#include <limits>
#include <utility>

#include "search/candidates.hpp"

namespace pdmcore {
namespace {

// Following and searching share this much work a frame, which keeps a frame under a millisecond.
constexpr Work kFrameWork = 500;
// The search gets this much however much the following took.
constexpr Work kMinSearchWork = 300;
// A first frame has no earlier result to fall back on. This much covers the usual orientations.
constexpr Work kFirstFrameWork = 10000;
// A frame that comes this long after the last, as in a time-lapse, is searched as a first frame is.
constexpr Seconds kGap{1};

// A search for a better object than a doubtful one rests for this many frames after its first pass.
constexpr int kShortestRest = 8;
// Each pass in vain doubles the rest, up to this many frames.
constexpr int kLongestRest = 128;
// Beside a sure track, one that has never been sure is false after this many frames in which
// something moved. In real video a true object is sure within a few views, but a still picture
// gives no new ones.
constexpr int kProbationFrames = 8;

// A fit reaches an object that is within this share of its size from the start.
constexpr float kFitReach = 0.2F;
// The sweep finds an object within this many radians of one of its orientations.
constexpr float kOrientationReach = 0.3F;

}  // namespace

Lookout::Lookout(Search& search, Roster& roster, const TrackerOptions& options)
    : search_(&search),
      roster_(&roster),
      options_(options),
      spread_(search, options.max_objects),
      rest_frames_(kShortestRest) {
  hints_.reserve(2 * roster.capacity());
  settled_.reserve(roster.capacity());
}

bool Lookout::wants_objects() const {
  return roster_->has_room() || (rest_frames_left_ == 0 && roster_->most_doubtful() != nullptr);
}

// A poor fit does not end the pass that found it, as the object's best candidate may be yet to
// come.
bool Lookout::has_work() const {
  if (wants_objects() || spread_.is_looking_closer()) return true;
  return spread_.under_way() && std::ranges::any_of(roster_->held(), &TrackedObject::poorly_fitted);
}

bool Lookout::under_way() const {
  return options_.search && wants_objects() && (is_first_frame_ || spread_.under_way());
}

// Among frames that are all far apart, the pass goes on, or it might never reach the small sizes.
void Lookout::wait(Seconds elapsed) {
  const bool is_gap = elapsed >= kGap;
  if (is_gap && !follows_gap_) spread_.reset();
  follows_gap_ = is_gap;
}

void Lookout::note_loss() {
  // With other objects in view this is no cut, and the pass goes on, so that it comes to an end.
  if (roster_->held().empty()) spread_.reset();
  spread_.restart_hints();
}

void Lookout::take_turn(const FrameOptions& frame) {
  dismiss_false_tracks();
  if (has_work()) {
    try_boxes(frame.candidates);
    search_frame(frame);
  } else if (rest_frames_left_ > 0) {
    --rest_frames_left_;
  }
  if (!has_work()) spread_.reset();
  if (roster_->most_doubtful() == nullptr) {
    rest_frames_ = kShortestRest;
    rest_frames_left_ = 0;
  }
  is_first_frame_ = false;
}

void Lookout::dismiss_false_tracks() {
  // A caller who sets `min_confidence` has said what is good enough.
  if (options_.min_confidence || std::ranges::none_of(roster_->held(), &TrackedObject::proven)) {
    seen_false_track_ = false;
    return;
  }
  const auto held = roster_->held();
  if (std::ranges::none_of(held, &TrackedObject::moved)) return;
  for (TrackedObject* object : held) object->count_probation_frame();
  const auto failed = std::ranges::find_if(held, [](const TrackedObject* object) {
    return !object->proven() && object->probation_frames() >= kProbationFrames;
  });
  if (failed == held.end()) return;
  roster_->release(**failed);
  seen_false_track_ = true;
}

FindThreshold Lookout::threshold() const {
  if (seen_false_track_) return {.presence = kSureFrom};
  return FindThreshold::from(options_.min_confidence);
}

// After a deadline the next frame begins with the next box, so that a false one cannot block the
// rest.
void Lookout::try_boxes(std::span<const Box> boxes) {
  const std::size_t first = std::exchange(next_box_, 0);
  for (std::size_t i = first; i < first + boxes.size() && wants_objects(); ++i) {
    search_->forget();
    search_->fit(boxes[i % boxes.size()], {.rotate = options_.rotate});
    if (threshold().is_met_by(*search_)) roster_->offer_find();
    if (search_->scratch().deadline.missed()) {
      next_box_ = (i + 1) % boxes.size();
      return;
    }
  }
}

void Lookout::search_frame(const FrameOptions& frame) {
  if (!has_work()) return;
  // A pass that began in an earlier frame would leave part of this one out.
  if (frame.whole_search && !frame.deadline) spread_.reset();
  if (!spread_.under_way()) {
    for (TrackedObject* object : roster_->hidden()) object->note_pass_begun();
  }
  list_hints();
  SearchTurn turn{.ration = ration(frame), .threshold = threshold(), .hints = hints_};
  if (options_.search) {
    turn.sweep = {.rotate = options_.rotate,
                  .min_size = options_.min_size,
                  .extra_orientation = unusual_orientation()};
  }
  spread_.begin_turn(turn);
  while (has_work() && spread_.find_next(settled_poses())) {
    // A find knows nothing of the pins on a held object.
    if (!frame.pinned.empty() || !roster_->offer_better_fit()) roster_->offer_find();
  }
  if (!spread_.under_way()) end_pass();
}

void Lookout::end_pass() {
  if (roster_->has_room()) {
    for (TrackedObject* object : roster_->hidden()) object->note_pass_ended();
  } else {
    rest_frames_left_ = rest_frames_;
    rest_frames_ = std::min(2 * rest_frames_, kLongestRest);
  }
}

Work Lookout::ration(const FrameOptions& frame) const {
  if (frame.whole_search) return std::numeric_limits<Work>::infinity();
  if ((is_first_frame_ || follows_gap_) && !frame.deadline) return kFirstFrameWork;
  return std::max(kFrameWork - search_->work_done(), kMinSearchWork);
}

// A lost object may have stopped or kept its course. The one lost last comes first.
void Lookout::list_hints() {
  hints_.clear();
  const auto hidden = roster_->hidden();
  if (hidden.empty()) return;
  const auto add = [&](const TrackedObject& object) {
    const Pose& last = object.shape().pose;
    const Pose expected = object.identity().expected_pose();
    hints_.push_back(last);
    if (roster_->sizes_apart(last, expected) > kFitReach) hints_.push_back(expected);
  };
  const TrackedObject* latest = std::ranges::min(hidden, {}, &TrackedObject::unseen_for);
  add(*latest);
  for (const TrackedObject* object : hidden) {
    if (object != latest) add(*object);
  }
}

// A doubtful or poorly fitted track is left out, since its object may deserve a better fit.
std::span<const Pose> Lookout::settled_poses() {
  settled_.clear();
  for (const TrackedObject* object : roster_->held()) {
    if (!object->doubtful() && !object->poorly_fitted()) settled_.push_back(object->shape().pose);
  }
  return settled_;
}

// The orientation of a lost object, if the sweep would not search it anyway.
std::optional<Pose> Lookout::unusual_orientation() const {
  if (options_.rotate) return std::nullopt;
  for (const TrackedObject* object : roster_->hidden()) {
    const Pose own = rotation(object->shape().pose.angle(), object->shape().pose.mirrored);
    const auto is_near = [&](const Pose& usual) {
      return usual.mirrored == own.mirrored &&
             length({usual.a - own.a, usual.b - own.b}) < kOrientationReach;
    };
    if (std::ranges::none_of(search_->model().orientations, is_near)) return own;
  }
  return std::nullopt;
}

}  // namespace pdmcore
