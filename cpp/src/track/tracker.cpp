#include "pdmcore/tracker.hpp"

#include "track/motion.hpp"
#include "track/smoothing.hpp"
#include "track/sweep.hpp"

namespace pdmcore {
namespace {

constexpr Seconds kDefaultInterval{1.0 / 30};
// A sweep is spread over this many frames, and each frame fits this many of its candidates.
constexpr int kSweepFrames = 5;
constexpr int kCandidatesPerFrame = 3;
// The fine steps alone suffice if they move the points less than this share of the object's size,
// and the confidence stays above this share of its recent level.
constexpr float kFineReach = 0.02F;
constexpr float kSteadyConfidence = 0.7F;
// An object is still while it keeps within these shares of its size of its anchor, and of its rest.
constexpr float kNear = 0.012F;
constexpr float kStill = 0.004F;
// A new track repeats the fine steps this often, to begin where later frames would take it anyway.
constexpr int kSettlingRounds = 3;
// Each frame forgets this share of the modes that move points by less than this share of the size.
constexpr float kForgetting = 0.4F;
constexpr float kMinorMode = 0.003F;
// Among several objects, a new find takes a hidden one's id if it is within this many sizes of it.
constexpr float kSameWithin = 2;

struct Slot {
  enum class Use { kFree, kHeld, kHidden };

  Track track;
  Shape shape;
  /// Where the next search starts. It stays put while the object does, so that each frame repeats
  /// the same search, and noise cannot add up to a slow wander.
  Shape anchor;
  /// What the search from the anchor first gave, once `has_rest` is set.
  Shape rest;
  bool has_rest = false;
  Motion motion{};
  Use use = Use::kFree;
  Seconds seen{};
  float usual_confidence = 0;
};

using Use = Slot::Use;

}  // namespace

struct Tracker::State {
  State(const Model& model, const TrackerOptions& tracker_options)
      : options(tracker_options),
        search(model),
        space(model.data().space),
        guess(space.make_shape()),
        slots(2 * options.max_objects,
              Slot{{0, guess.points, search.make_fit()}, guess, guess, guess}),
        shortlist(kCandidatesPerFrame + 4 * options.max_objects, space.extent()) {
    held.reserve(slots.size());
    hidden.reserve(slots.size());
  }

  [[nodiscard]] int count(Use use) const {
    return static_cast<int>(std::ranges::count(slots, use, &Slot::use));
  }
  bool has_room() {
    return count(Use::kHeld) < options.max_objects && !search.scratch().deadline.missed();
  }

  // The slot in this use with the least `key`, or null.
  template <typename Key>
  Slot* least(Use use, Key key) {
    Slot* found = nullptr;
    for (Slot& slot : slots) {
      if (slot.use == use && (found == nullptr || key(slot) < key(*found))) found = &slot;
    }
    return found;
  }

  Slot* holder(const Pose& pose) {
    const auto found = std::ranges::find_if(slots, [&](const Slot& slot) {
      return slot.use == Use::kHeld && same_object(slot.shape.pose, pose, space);
    });
    return found == slots.end() ? nullptr : &*found;
  }

  // Starts a track afresh from the search's result.
  Slot& take(Slot& slot) {
    for (int i = 0; i < kSettlingRounds; ++i) {
      guess = search.shape();
      search_finely();
    }
    slot.anchor = slot.shape = search.shape();
    search.report(slot.track.fit);
    slot.track.points = slot.track.fit.points;
    slot.motion = {};
    slot.has_rest = false;
    slot.use = Use::kHeld;
    slot.seen = now;
    slot.usual_confidence = search.confidence();
    return slot;
  }

  // Gives the search's result the id of the hidden track that it continues, or a new one.
  Slot& admit() {
    const Pose& pose = search.shape().pose;
    const auto distance = [&](const Slot& slot) {
      return length(slot.shape.pose.shift - pose.shift);
    };
    Slot* slot = least(Use::kHidden, distance);
    const bool all_known = count(Use::kHeld) + count(Use::kHidden) >= options.max_objects;
    if (slot != nullptr &&
        (all_known || distance(*slot) < kSameWithin * space.extent() * pose.scale())) {
      return take(*slot);
    }
    return open();
  }

  Slot& open() {
    const auto age = [](const Slot& slot) { return slot.seen; };
    Slot* slot = least(count(Use::kFree) > 0 ? Use::kFree : Use::kHidden, age);
    slot->track.id = next_id++;
    return take(*slot);
  }

  // How far the search's result lies from a shape, as a share of the object's size.
  [[nodiscard]] float distance_from(const Shape& shape) const {
    return mean_distance(search.shape().points, shape.points) /
           (space.extent() * shape.pose.scale());
  }

  // Runs the fine steps from `guess`. Its minor modes are partly forgotten first: an image says
  // little about them, so from frame to frame they would let the points creep along their edges.
  void search_finely() {
    const float minor = kMinorMode * space.extent() * std::sqrt(static_cast<float>(space.points()));
    for (int mode = 0; mode < space.modes(); ++mode) {
      const float size = space.deviation(mode) / minor;
      guess.parameters[mode] *= 1 - kForgetting / (1 + size * size);
    }
    space.update(guess);
    search.attempt(guess, search.model().tracking_step, kSteadyConfidence);
  }

  // Runs as much of the search as this frame needs.
  void search_near(const Slot& slot, const Pose& predicted) {
    guess = slot.anchor;
    guess.pose = predicted;
    search.forget();
    search_finely();
    const float steady = std::max(kSteadyConfidence * slot.usual_confidence, kLostBelow);
    if (search.confidence() >= steady && distance_from(guess) < kFineReach) return;
    if (search.scratch().deadline.missed()) return;

    if (search.confidence() < steady || distance_from(guess) > 2 * kFineReach) {
      search.attempt(guess, 0, kSteadyConfidence);
      if (search.confidence() < kLostBelow) search.retry(3);
    }
    if (search.confidence() < kLostBelow || search.scratch().deadline.missed()) return;
    // Finish as an ordinary frame would have, had the move been foreseen. If the object has not
    // bent, its old shape goes with it, so that the points move together.
    const Pose moved = search.shape().pose * slot.shape.pose.inverse() * slot.anchor.pose;
    const float bend = mean_distance(search.shape().local, slot.shape.local) / space.extent();
    if (bend > kFineReach) guess = search.shape();
    guess.pose = bend > kFineReach ? guess.pose : moved;
    search_finely();
  }

  void follow(Slot& slot) {
    const Seconds elapsed = now - slot.seen;
    const auto seconds = static_cast<float>(std::min(elapsed.count(), 1e6));
    search_near(slot, slot.motion.predict(slot.anchor.pose, seconds));
    if (search.confidence() < kLostBelow && !search.scratch().deadline.missed()) {
      slot.use = Use::kHidden;
      slot.track.fit.status = Status::kLost;
      return;
    }
    const bool moved =
        distance_from(slot.anchor) > kNear || (slot.has_rest && distance_from(slot.rest) > kStill);
    if (moved) {
      slot.motion.observe(slot.shape.pose, search.shape().pose, seconds);
      slot.anchor = search.shape();
    } else {
      slot.motion = {};
      if (!slot.has_rest) slot.rest = search.shape();
    }
    slot.has_rest = !moved;
    slot.shape = search.shape();
    slot.seen = now;
    search.report(slot.track.fit);
    slot.usual_confidence += (slot.track.fit.confidence - slot.usual_confidence) / 4;
    smooth_step(slot.track.points, slot.track.fit.points, elapsed, options.smoothing);
    for (const Pin& pin : search.scratch().pins) slot.track.points[pin.index] = pin.position;
  }

  // Of two tracks that have run onto one object, the less confident one is hidden.
  void separate() {
    for (Slot& slot : slots) {
      for (Slot& other : slots) {
        if (&other == &slot || slot.use != Use::kHeld || other.use != Use::kHeld) continue;
        const float size = space.extent() * slot.shape.pose.scale();
        if (other.track.fit.confidence <= slot.track.fit.confidence &&
            mean_distance(slot.shape.points, other.shape.points) < kOneObject * size) {
          other.use = Use::kHidden;
          other.track.fit.status = Status::kLost;
        }
      }
    }
  }

  bool is_new() {
    return search.confidence() >= kFoundFrom && holder(search.shape().pose) == nullptr;
  }

  void look_for_more(std::span<const Box> candidates) {
    Sweep plan{options.rotate, options.min_size, {}, sweep_part, kSweepFrames};
    for (Slot& slot : slots) {
      if (slot.use != Use::kHidden || !has_room()) continue;
      if (confirm(search, {slot.shape.pose}) && is_new()) {
        take(slot);
      } else if (!options.rotate) {
        plan.also = unusual_orientation(slot.shape.pose);
      }
    }
    for (const Box& box : candidates) {
      if (!has_room()) break;
      search.forget();
      search.fit(box, {.rotate = options.rotate});
      if (is_new()) admit();
    }
    if (!has_room() || !options.search) {
      sweep_part = 0;
      return;
    }
    sweep(search, plan, shortlist);
    sweep_part = (sweep_part + 1) % kSweepFrames;
    int misses = 0;
    for (const Candidate& candidate : shortlist.candidates()) {
      if (misses == kCandidatesPerFrame || !has_room()) break;
      if (holder(candidate.pose) != nullptr) continue;
      if (confirm(search, candidate) && is_new()) {
        admit();
      } else {
        ++misses;
      }
    }
  }

  // The orientation of a pose, if the sweep would not search it anyway.
  [[nodiscard]] std::optional<Pose> unusual_orientation(const Pose& pose) const {
    const Pose own = turned(pose.angle(), pose.mirrored);
    const bool usual = std::ranges::any_of(search.model().orientations, [&](const Pose& other) {
      return other.mirrored == own.mirrored && length({other.a - own.a, other.b - own.b}) < 0.3F;
    });
    return usual ? std::nullopt : std::optional(own);
  }

  const Track* start_from_search() {
    if (search.confidence() < kLostBelow) return nullptr;
    Slot* slot = holder(search.shape().pose);
    if (slot != nullptr) {
      take(*slot);
    } else if (count(Use::kHeld) < options.max_objects) {
      slot = &admit();
    } else {
      least(Use::kHeld, [](const Slot& other) { return other.track.fit.confidence; })->use =
          Use::kFree;
      slot = &open();
    }
    list();
    return &slot->track;
  }

  void set_time(std::optional<Seconds> time) {
    const Seconds next = time.value_or(running ? now + kDefaultInterval : Seconds{});
    require(std::isfinite(next.count()), "the time is NaN or infinite");
    // A clock that starts, or goes back, keeps the tracks: the frame counts as the next one.
    if (!running || next < now) {
      for (Slot& slot : slots) slot.seen += next - kDefaultInterval - now;
    }
    now = next;
    running = true;
  }

  void list() {
    held.clear();
    hidden.clear();
    for (Slot& slot : slots) {
      if (slot.use == Use::kHidden && now - slot.seen > options.memory) slot.use = Use::kFree;
      if (slot.use != Use::kFree) (slot.use == Use::kHeld ? held : hidden).push_back(&slot.track);
    }
    std::ranges::sort(held, {}, &Track::id);
    std::ranges::sort(hidden, {}, &Track::id);
  }

  // Two tracks whose points are this share of the size apart, on average, lie on one object.
  static constexpr float kOneObject = 0.25F;

  TrackerOptions options;
  Search search;
  const ShapeSpace& space;
  Shape guess;
  std::vector<Slot> slots;
  Shortlist shortlist;
  std::vector<const Track*> held;
  std::vector<const Track*> hidden;
  std::int64_t next_id = 0;
  Seconds now{};
  bool running = false;
  int sweep_part = 0;
};

Tracker::Tracker(const Model& model, const TrackerOptions& options) {
  require(options.max_objects >= 1 && options.max_objects <= kMaxObjects,
          "max_objects must be from 1 to 64");
  require(options.memory.count() >= 0, "memory must be 0 seconds or more");
  check_smoothing(options.smoothing);
  if (options.search) check_search(model.data(), options.min_size);
  state_ = std::make_unique<State>(model, options);
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

const Track* Tracker::start(const ImageView& frame, const Box& box) {
  state_->search.begin(frame, {});
  state_->search.fit(box, {.rotate = state_->options.rotate});
  return state_->start_from_search();
}

const Track* Tracker::start(const ImageView& frame, std::span<const Point> points) {
  state_->search.begin(frame, {});
  state_->search.fit(points);
  return state_->start_from_search();
}

std::span<const Track* const> Tracker::update(const ImageView& frame, const FrameOptions& options) {
  State& state = *state_;
  state.search.begin(frame, {.pinned = options.pinned, .deadline = options.deadline});
  state.set_time(options.time);
  const Slot* pinned = state.least(Use::kHeld, [&](const Slot& slot) {
    float distance = 0;
    for (const Pin& pin : options.pinned)
      distance += length(slot.shape.points[pin.index] - pin.position);
    return distance;
  });
  for (Slot& slot : state.slots) {
    state.search.scratch().pins = &slot == pinned ? options.pinned : std::span<const Pin>{};
    if (slot.use == Use::kHeld) state.follow(slot);
  }
  state.separate();
  // With nothing held, the pins can only mean whichever object is found.
  state.search.scratch().pins = pinned == nullptr ? options.pinned : std::span<const Pin>{};
  state.look_for_more(options.candidates);
  state.list();
  return state.held;
}

std::span<const Track* const> Tracker::hidden() const { return state_->hidden; }

}  // namespace pdmcore
