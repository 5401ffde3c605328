// A tracker's frame: follow the objects, decide which is which, and search for more.
#include "pdmcore/tracker.hpp"

#include "track/detection_scheduler.hpp"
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
        table_(search_, options),
        scheduler_(model, table_, options),
        start_(search_) {
    queue_.reserve(table_.capacity());
    held_.reserve(table_.capacity());
    hidden_.reserve(table_.capacity());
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
    table_.advance(elapsed);
    scheduler_.look_at(image, deadline, frame.step_times, elapsed);
    pins_ = frame.pinned;
    pinned_ = nearest_to_pins();

    const bool detection_goes_first = scheduler_.is_starved();
    if (detection_goes_first) scheduler_.run(frame, 0);
    follow_objects();
    if (!detection_goes_first) scheduler_.run(frame, search_.work_done());
    for (TrackedObject* object : table_.followed()) publish(*object, elapsed);
    list_tracks();
  }

  [[nodiscard]] std::span<const Track* const> held() const { return held_; }
  [[nodiscard]] std::span<const Track* const> hidden() const { return hidden_; }
  [[nodiscard]] const DetectionScheduler& scheduler() const { return scheduler_; }

 private:
  const Track* start_from_fit() {
    suspended_ = nullptr;
    pins_ = {};
    const float least = std::min(kLostBelow, options_.min_confidence.value_or(1));
    if (search_.presence() < least && !search_.scratch().deadline.missed()) return nullptr;
    start_.take(search_);
    TrackedObject& object = table_.force_add(start_);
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
    if (pins_.empty() || table_.followed().empty()) return nullptr;
    return std::ranges::min(table_.followed(), {}, [&](const TrackedObject* object) {
      float distance = 0;
      for (const Pin& pin : pins_) {
        distance += length(object->follower.shape().points[pin.index] - pin.position);
      }
      return std::pair(object->state == TrackedObject::State::kTentative, distance);
    });
  }

  // Puts the pins in force if they are for this object. With nothing followed, they are for any.
  void select_pins_for(const TrackedObject& object) {
    const bool is_pinned = pinned_ == nullptr || pinned_ == &object;
    search_.scratch().pins = is_pinned ? pins_ : std::span<const Pin>{};
  }

  // Every object gets its first refit before any gets a second.
  // So one that is in trouble cannot use up the time of the others.
  void follow_objects() {
    queue_objects();
    Deadline& deadline = search_.scratch().deadline;
    for (TrackedObject* object : queue_) {
      if (deadline.passed()) break;
      select_pins_for(*object);
      if (object == suspended_) {
        object->follower.resume(object->drift);
      } else {
        object->follower.step();
      }
      suspended_ = search_.is_suspended() ? object : nullptr;
    }
    for (TrackedObject* object : queue_) {
      select_pins_for(*object);
      Follower& follower = object->follower;
      while (follower.wants_refit() && !deadline.passed()) {
        if (follower.refit() && !table_.is_taken(search_.shape(), *object)) follower.take_refit();
      }
    }
    table_.update_tracks(queue_);
  }

  // An unfinished refit goes first, and then whichever object has waited longest.
  void queue_objects() {
    queue_.clear();
    for (TrackedObject* object : table_.followed()) {
      if (!object->is_new) queue_.push_back(object);
    }
    if (std::ranges::find(queue_, suspended_) == queue_.end()) suspended_ = nullptr;
    std::ranges::sort(queue_, {}, [&](const TrackedObject* object) {
      return std::tuple(object != suspended_, -object->unseen_frames, object->track.id, object);
    });
  }

  void publish(TrackedObject& object, Seconds elapsed) {
    Track& track = object.track;
    select_pins_for(object);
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
      object.jitter.restart(track.points);
    } else {
      const float jitter = object.jitter.observe(track.fit.points);
      smooth_step(track.points, track.fit.points, elapsed, options_.smoothing, jitter);
    }
    for (const Pin& pin : search_.scratch().pins) track.points[pin.index] = pin.position;
  }

  // If the number of objects is known, the lost ones are reported with those that are held.
  void list_tracks() {
    held_.clear();
    hidden_.clear();
    for (const TrackedObject* object : table_.followed()) {
      if (object->state == TrackedObject::State::kHeld) held_.push_back(&object->track);
    }
    for (const TrackedObject* object : table_.hidden()) {
      (options_.exact ? held_ : hidden_).push_back(&object->track);
    }
    std::ranges::sort(held_, {}, &Track::id);
  }

  TrackerOptions options_;
  /// Follows the objects. The scheduler has its own, so that a deadline can suspend each.
  Search search_;
  TrackTable table_;
  DetectionScheduler scheduler_;
  Estimate start_;
  const TrackedObject* suspended_ = nullptr;  ///< whose refit the search has yet to finish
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
bool Tracker::searching() const { return state_->scheduler().is_searching(); }
bool Tracker::wants_candidates() const { return state_->scheduler().wants_objects(); }

}  // namespace pdmcore
