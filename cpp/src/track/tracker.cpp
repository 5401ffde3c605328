// A tracker's frame: follow the objects that are held, settle which is which, and search for more.
#include "pdmcore/tracker.hpp"

#include "search/candidates.hpp"
#include "track/lookout.hpp"
#include "track/smoothing.hpp"

namespace pdmcore {
namespace {

constexpr Seconds kDefaultInterval{1.0 / 30};
// A track is lost if deadlines leave no time to judge it in this many of its turns in a row.
constexpr int kMaxUnjudgedTurns = 30;

}  // namespace

class Tracker::State {
 public:
  State(const Model& model, const TrackerOptions& options)
      : options_(options),
        search_(model),
        roster_(search_, options),
        lookout_(search_, roster_, options) {
    queue_.reserve(roster_.capacity());
    held_.reserve(roster_.capacity());
    hidden_.reserve(roster_.capacity());
  }

  const Track* start(const ImageView& frame, const Box& box) {
    search_.begin(frame, {});
    search_.fit(box, {.rotate = options_.rotate});
    return start_from_fit();
  }

  const Track* start(const ImageView& frame, std::span<const Point> points) {
    search_.begin(frame, {});
    search_.fit(points);
    return start_from_fit();
  }

  void update(const ImageView& image, const FrameOptions& frame) {
    search_.begin(image, {.pinned = frame.pinned, .deadline = frame.deadline});
    const Seconds elapsed = advance_clock(frame.time);
    roster_.wait(elapsed);
    lookout_.wait(elapsed);
    pins_ = frame.pinned;
    pinned_ = nearest_to_pins();
    if (lookout_.is_starved()) {
      search_for_objects(frame);
      follow_objects(false);
    } else {
      follow_objects(true);
      search_for_objects(frame);
    }
    list_tracks();
  }

  [[nodiscard]] std::span<const Track* const> held() const { return held_; }
  [[nodiscard]] std::span<const Track* const> hidden() const { return hidden_; }
  [[nodiscard]] const Lookout& lookout() const { return lookout_; }

 private:
  [[nodiscard]] float lost_below() const {
    return std::min(kLostBelow, options_.min_confidence.value_or(1));
  }

  const Track* start_from_fit() {
    if (search_.presence() < lost_below()) return nullptr;
    TrackedObject& object = roster_.insist();
    object.vouch_for();
    list_tracks();
    return &object.track();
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
    if (pins_.empty() || roster_.held().empty()) return nullptr;
    return std::ranges::min(roster_.held(), {}, [&](const TrackedObject* object) {
      float distance = 0;
      for (const Pin& pin : pins_) {
        distance += length(object->shape().points[pin.index] - pin.position);
      }
      return distance;
    });
  }

  // Puts the pins in force if they are for this object. With nothing held they are for a null
  // object, which stands for whichever is found.
  void turn_to(const TrackedObject* object) {
    search_.scratch().pins = object == pinned_ ? pins_ : std::span<const Pin>{};
  }

  void search_for_objects(const FrameOptions& frame) {
    turn_to(nullptr);
    lookout_.take_turn(frame);
  }

  // Every object gets its fine steps before any gets a whole fit, so that one in trouble cannot use
  // up the time of the others.
  void follow_objects(bool has_whole_frame) {
    queue_objects();
    for (TrackedObject* object : queue_) {
      turn_to(object);
      object->step(has_whole_frame && object == queue_.front());
    }
    for (TrackedObject* object : queue_) {
      turn_to(object);
      object->refit();
    }
    for (TrackedObject* object : queue_) {
      turn_to(object);
      object->try_other_starts();
    }

    const std::size_t held_before = roster_.held().size();
    for (TrackedObject* object : queue_) {
      if (is_lost(*object)) roster_.hide(*object);
    }
    roster_.separate();
    for (TrackedObject* object : queue_) {
      if (object->state() != TrackedObject::State::kHeld) continue;
      turn_to(object);
      object->accept(roster_.is_overlapped(*object), options_.smoothing);
    }
    if (roster_.held().size() < held_before) lookout_.note_loss();
  }

  // Objects take turns: whichever has waited longest goes first. One found in this frame is done.
  void queue_objects() {
    queue_.clear();
    for (TrackedObject* object : roster_.held()) {
      if (object->unseen_frames() > 0) queue_.push_back(object);
    }
    std::ranges::sort(queue_, {}, [](const TrackedObject* object) {
      return std::pair(-object->unseen_frames(), object->track().id);
    });
  }

  bool is_lost(TrackedObject& object) {
    if (!object.estimate().judged) {
      return object.unseen_frames() > kMaxUnjudgedTurns * std::ssize(queue_);
    }
    return object.estimate().presence < lost_below() || object.looks_replaced(roster_.sampler());
  }

  void list_tracks() {
    held_.clear();
    hidden_.clear();
    for (const TrackedObject* object : roster_.held()) held_.push_back(&object->track());
    for (const TrackedObject* object : roster_.hidden()) hidden_.push_back(&object->track());
  }

  TrackerOptions options_;
  Search search_;
  Roster roster_;
  Lookout lookout_;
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

const Track* Tracker::start(const ImageView& frame, const Box& box) {
  return state_->start(frame, box);
}

const Track* Tracker::start(const ImageView& frame, std::span<const Point> points) {
  return state_->start(frame, points);
}

std::span<const Track* const> Tracker::update(const ImageView& frame, const FrameOptions& options) {
  state_->update(frame, options);
  return state_->held();
}

std::span<const Track* const> Tracker::hidden() const { return state_->hidden(); }
bool Tracker::searching() const { return state_->lookout().under_way(); }
bool Tracker::wants_candidates() const { return state_->lookout().wants_objects(); }

}  // namespace pdmcore
