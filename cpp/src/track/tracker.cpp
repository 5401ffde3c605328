// A tracker's frame: follow the objects that are held, settle which is which, and search for more.
#include "pdmcore/tracker.hpp"

#include "track/scout.hpp"
#include "track/smoothing.hpp"

namespace pdmcore {
namespace {

constexpr Seconds kDefaultInterval{1.0 / 30};

}  // namespace

class Tracker::State {
 public:
  State(const Model& model, const TrackerOptions& options)
      : options_(options),
        search_(model),
        roster_(search_, options),
        scout_(model, roster_, options),
        start_(search_) {
    queue_.reserve(roster_.capacity());
    held_.reserve(roster_.capacity());
    hidden_.reserve(roster_.capacity());
  }

  const Track* start(const ImageView& frame, const Box& box, std::optional<Seconds> deadline) {
    search_.begin(frame, {.deadline = deadline});
    search_.fit(box, {.rotate = options_.rotate});
    return start_from_fit();
  }

  const Track* start(const ImageView& frame, std::span<const Point> points,
                     std::optional<Seconds> deadline) {
    search_.begin(frame, {.deadline = deadline});
    search_.fit(points);
    return start_from_fit();
  }

  void update(const ImageView& image, const FrameOptions& frame) {
    Deadline deadline;
    deadline.start(frame.deadline);
    std::ranges::fill(frame.step_times, Seconds{});
    search_.look_at(image, deadline, frame.step_times);
    check_pins(frame.pinned, search_.model().space);
    const Seconds elapsed = advance_clock(frame.time);
    roster_.wait(elapsed);
    scout_.look_at(image, deadline, frame.step_times, elapsed);
    pins_ = frame.pinned;
    pinned_ = nearest_to_pins();

    const bool scout_goes_first = scout_.is_starved();
    if (scout_goes_first) scout_.take_turn(frame, 0);
    follow_objects();
    if (!scout_goes_first) scout_.take_turn(frame, search_.work_done());
    for (TrackedObject* object : roster_.followed()) publish(*object, elapsed);
    list_tracks();
  }

  [[nodiscard]] std::span<const Track* const> held() const { return held_; }
  [[nodiscard]] std::span<const Track* const> hidden() const { return hidden_; }
  [[nodiscard]] const Scout& scout() const { return scout_; }

 private:
  const Track* start_from_fit() {
    suspended_ = nullptr;
    pins_ = {};
    const float least = std::min(kLostBelow, options_.min_confidence.value_or(1));
    if (search_.presence() < least && !search_.scratch().deadline.missed()) return nullptr;
    start_.take(search_);
    TrackedObject& object = roster_.insist(start_);
    publish(object, {});
    list_tracks();
    return &object.track;
  }

  // Returns the time since the last frame. A clock that starts or goes back keeps the tracks: the
  // frame counts as the next one.
  Seconds advance_clock(std::optional<Seconds> time) {
    const Seconds next = time.value_or(now_ ? *now_ + kDefaultInterval : Seconds{});
    require(std::isfinite(next.count()), "the time is NaN or infinite");
    const Seconds elapsed = now_ && next >= *now_ ? next - *now_ : kDefaultInterval;
    now_ = next;
    return elapsed;
  }

  [[nodiscard]] const TrackedObject* nearest_to_pins() const {
    if (pins_.empty() || roster_.followed().empty()) return nullptr;
    return std::ranges::min(roster_.followed(), {}, [&](const TrackedObject* object) {
      float distance = 0;
      for (const Pin& pin : pins_) {
        distance += length(object->follower.shape().points[pin.index] - pin.position);
      }
      return std::pair(object->state == TrackedObject::State::kOnTrial, distance);
    });
  }

  // Puts the pins in force if they are for this object. With nothing followed, they are for any.
  void turn_to(const TrackedObject& object) {
    const bool is_pinned = pinned_ == nullptr || pinned_ == &object;
    search_.scratch().pins = is_pinned ? pins_ : std::span<const Pin>{};
  }

  // Every object gets its first effort before any gets a second, so that one in trouble cannot use
  // up the time of the others.
  void follow_objects() {
    queue_objects();
    Deadline& deadline = search_.scratch().deadline;
    for (TrackedObject* object : queue_) {
      if (deadline.passed()) break;
      turn_to(*object);
      if (object == suspended_) {
        object->follower.resume(object->drift);
      } else {
        object->follower.step();
      }
      suspended_ = search_.is_suspended() ? object : nullptr;
    }
    for (TrackedObject* object : queue_) {
      turn_to(*object);
      Follower& follower = object->follower;
      while (follower.wants_to_climb() && !deadline.passed()) {
        if (follower.climb() && !roster_.is_taken(search_.shape(), *object)) follower.improve();
      }
    }
    roster_.settle(queue_);
  }

  // An unfinished effort goes first, and then whichever object has waited longest.
  void queue_objects() {
    queue_.clear();
    for (TrackedObject* object : roster_.followed()) {
      if (!object->is_new) queue_.push_back(object);
    }
    if (std::ranges::find(queue_, suspended_) == queue_.end()) suspended_ = nullptr;
    std::ranges::sort(queue_, {}, [&](const TrackedObject* object) {
      return std::tuple(object != suspended_, -object->unseen_frames, object->track.id, object);
    });
  }

  void publish(TrackedObject& object, Seconds elapsed) {
    Track& track = object.track;
    turn_to(object);
    if (object.estimate().judged) {
      track.fit = object.estimate().fit;
      // One frame does not decide that an object is gone.
      if (track.fit.status == Status::kLost) track.fit.status = Status::kOk;
    } else {
      search_.report_unseen(object.estimate().shape, track.fit);
    }
    if (object.is_new && &object == suspended_) suspended_ = nullptr;
    if (object.is_new) {
      track.points = track.fit.points;
      object.tremble.restart(track.points);
    } else {
      const float tremble = object.tremble.observe(track.fit.points);
      smooth_step(track.points, track.fit.points, elapsed, options_.smoothing, tremble);
    }
    for (const Pin& pin : search_.scratch().pins) track.points[pin.index] = pin.position;
  }

  // A known number of objects are all given, even those that are lost.
  void list_tracks() {
    held_.clear();
    hidden_.clear();
    for (const TrackedObject* object : roster_.followed()) {
      if (object->state == TrackedObject::State::kHeld) held_.push_back(&object->track);
    }
    for (const TrackedObject* object : roster_.hidden()) {
      (options_.exact ? held_ : hidden_).push_back(&object->track);
    }
    std::ranges::sort(held_, {}, &Track::id);
  }

  TrackerOptions options_;
  Search
      search_;  ///< follows the objects. The scout has another, so that each can be left halfway.
  Roster roster_;
  Scout scout_;
  Estimate start_;
  const TrackedObject* suspended_ = nullptr;  ///< whose effort the search has yet to finish
  std::optional<Seconds> now_;
  std::vector<const Track*> held_;
  std::vector<const Track*> hidden_;

  // The present frame.
  std::vector<TrackedObject*> queue_;
  std::span<const Pin> pins_;
  const TrackedObject* pinned_ = nullptr;
};

Tracker::Tracker(const Model& model, const TrackerOptions& options) {
  check_find_limits(options.max_objects, options.min_confidence);
  require(options.memory.count() >= 0, "memory must be 0 seconds or more");
  check_smoothing(options.smoothing);
  if (options.search) check_sweep(ModelData::of(model), options.min_size);
  state_ = std::make_unique<State>(model, options);
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

const Track* Tracker::start(const ImageView& frame, const Box& box,
                            std::optional<Seconds> deadline) {
  return state_->start(frame, box, deadline);
}

const Track* Tracker::start(const ImageView& frame, std::span<const Point> points,
                            std::optional<Seconds> deadline) {
  return state_->start(frame, points, deadline);
}

std::span<const Track* const> Tracker::update(const ImageView& frame, const FrameOptions& options) {
  state_->update(frame, options);
  return state_->held();
}

std::span<const Track* const> Tracker::hidden() const { return state_->hidden(); }
bool Tracker::searching() const { return state_->scout().under_way(); }
bool Tracker::wants_candidates() const { return state_->scout().wants_objects(); }

}  // namespace pdmcore
