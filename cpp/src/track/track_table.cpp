#include "track/track_table.hpp"

#include "search/candidates.hpp"
#include "track/smoothing.hpp"

namespace pdmcore {
namespace {

using State = TrackedObject::State;

// Judge any change to these constants by the score of experiments/tracker.py.

// There is room to remember as many objects as can be held, and this many more.
constexpr int kSpareObjects = 3;
// A find may be a lost object if it lies within this many deviations of its expected place.
constexpr float kGate = 5;
// The weight of motion in the cost of matching a find to a lost object. Appearance has the rest.
constexpr float kMotionWeight = 0.75F;
// Two tracks whose points are within this share of the size, on average, lie on one object.
constexpr float kDuplicateWithin = 0.25F;
// The error of a fit's position, as a share of the object's size.
constexpr float kPositionError = 0.01F;
// The error of the position of a fit whose presence is below kFoundFrom, in the same unit.
constexpr float kDoubtfulPositionError = 0.2F;
// A find is clearly better than a track if its log odds are this much higher.
constexpr float kClearlyBetter = 1;
// A track is lost if deadlines leave no time to judge it in this many of its turns in a row.
constexpr int kMaxUnjudgedTurns = 30;
// A whole frame that changes less than this is from a video with a steady camera.
constexpr float kSameScene = 0.04F;
// A new object's change of appearance between frames is not yet known.
// It is estimated by shifting the fit by this share of its size.
constexpr float kAssumedFitError = 0.005F;

}  // namespace

TrackTable::TrackTable(Search& search, const TrackerOptions& options)
    : search_(&search),
      space_(&search.model().space),
      options_(options),
      sampler_(space_->points()),
      objects_(2 * options.max_objects + kSpareObjects, TrackedObject(search)) {
  followed_.reserve(objects_.size());
  hidden_.reserve(objects_.size());
}

bool TrackTable::needs_guesses() const { return options_.exact && next_id_ < options_.max_objects; }

TrackedObject* TrackTable::object_at(const Pose& pose) const {
  for (TrackedObject* object : followed_) {
    if (same_object(object->estimate().shape.pose, pose, *space_)) return object;
  }
  return nullptr;
}

bool TrackTable::is_taken(const Shape& shape, const TrackedObject& object) const {
  return std::ranges::any_of(followed_, [&](const TrackedObject* other) {
    return other != &object && coincide(other->estimate().shape, shape);
  });
}

void TrackTable::advance(Seconds elapsed) {
  for (const Objects objects : {followed(), hidden()}) {
    for (TrackedObject* object : objects) {
      object->unseen_for += elapsed;
      object->unseen_frames = std::min(object->unseen_frames, INT32_MAX - 1) + 1;
      object->is_new = false;
      object->drift = object->motion.advance(bounded_seconds(elapsed));
      if (object->is_followed()) {
        object->follower.predict(object->motion.predict(object->follower.shape().pose));
      } else if (object->unseen_for > options_.memory && !options_.exact) {
        object->state = State::kFree;
      }
    }
  }
  if (!hidden_.empty()) rebuild_lists();
}

void TrackTable::update_tracks(Objects objects) {
  const auto is_in_video = [](const TrackedObject* object) {
    return object->identity.is_in_video();
  };
  if (!std::ranges::all_of(objects, is_in_video) && scene_change_.change(frame()) < kSameScene) {
    for (TrackedObject* object : objects) object->identity.mark_in_video();
  }
  for (TrackedObject* object : objects) {
    const Estimate& estimate = object->estimate();
    if (object->is_new) continue;
    if (!estimate.judged) {
      if (object->unseen_frames > kMaxUnjudgedTurns * std::ssize(objects)) lose(*object);
      continue;
    }
    object->appearance = appearance_of(estimate.shape);
    // A model trained on few labels gives a low presence to a pose that they did not show.
    // The object's appearance then shows that it is still there.
    const bool is_familiar = estimate.presence < kFoundFrom && object->existence.was_certain() &&
                             object->identity.is_familiar(object->appearance);
    object->existence.observe(estimate.presence, is_familiar);
    const bool is_wanted = estimate.presence >= options_.min_confidence.value_or(2);
    if (object->existence.is_gone() && !is_wanted) {
      lose(*object);
    } else if (looks_replaced(*object)) {
      const bool is_another = object->state == State::kHeld && estimate.presence >= kFoundFrom;
      lose(*object);
      if (is_another) add(estimate, true);
    }
  }
  remove_duplicates();
  for (TrackedObject* object : objects) {
    if (!object->is_followed() || object->is_new || !object->estimate().judged) continue;
    accept(*object);
    if (object->state == State::kTentative) assign_id(*object, false);
  }
}

Appearance TrackTable::appearance_of(const Shape& shape) const {
  return sampler_.sample(frame(), shape.points);
}

// Whether another object has taken this one's place, as at a cut.
// If the picture under the old points is as it was, then only the fit has changed.
// Among a known number of objects, no other can take one's place.
bool TrackTable::looks_replaced(const TrackedObject& object) const {
  if (options_.exact && object.estimate().presence >= kLostBelow) return false;
  return !object.identity.continues(object.appearance) &&
         !object.identity.continues(appearance_of(object.follower.shape()));
}

bool TrackTable::coincide(const Shape& first, const Shape& second) const {
  const float size = space_->extent() * first.pose.scale();
  return length(first.pose.shift - second.pose.shift) < size &&
         mean_distance(first.points, second.points) < kDuplicateWithin * size;
}

bool TrackTable::is_overlapped(const TrackedObject& object) const {
  const Pose& pose = object.estimate().shape.pose;
  return std::ranges::any_of(followed_, [&](const TrackedObject* other) {
    return other != &object && length(other->estimate().shape.pose.shift - pose.shift) <
                                   space_->extent() * pose.scale();
  });
}

// The cost of matching the estimate of `seen` to the motion and the appearance of `known`.
// It is above 1 if either rules the match out. The two may be the same object.
float TrackTable::cost(const TrackedObject& known, const TrackedObject& seen) const {
  const Pose& pose = seen.estimate().shape.pose;
  const float size = space_->extent() * (pose.scale() + known.follower.shape().pose.scale()) / 2;
  const float motion_cost = known.motion.innovation(pose, size) / kGate;
  const float appearance_cost = known.identity.mismatch(seen.appearance);
  const float blend = std::lerp(appearance_cost, motion_cost, kMotionWeight);
  return std::max(motion_cost, appearance_cost) > 1 ? 1 + blend : blend;
}

// Where two estimates have run onto one object, it goes to the track that it suits better.
void TrackTable::remove_duplicates() {
  for (std::size_t i = 0; i < followed_.size(); ++i) {
    for (std::size_t j = i + 1; j < followed_.size(); ++j) {
      TrackedObject& first = *followed_[i];
      TrackedObject& second = *followed_[j];
      if (!coincide(first.estimate().shape, second.estimate().shape)) continue;
      const bool first_stays =
          second.state == State::kTentative || cost(first, first) <= cost(second, second);
      lose(first_stays ? second : first);
      j = i;  // The list is shorter now.
    }
  }
}

void TrackTable::accept(TrackedObject& object) {
  const Estimate& estimate = object.estimate();
  if (estimate.presence >= kFoundFrom) {
    object.motion.observe(estimate.shape.pose, kPositionError);
    object.identity.observe(object.appearance, !is_overlapped(object));
  } else {
    object.motion.observe(estimate.shape.pose, kDoubtfulPositionError);
    object.identity.resume(object.appearance);
  }
  object.follower.accept();
  object.unseen_for = {};
  object.unseen_frames = 0;
}

void TrackTable::offer(const Estimate& find, bool at_once) {
  if (TrackedObject* existing = object_at(find.shape.pose)) {
    const float confidence =
        std::max(existing->follower.usual_confidence(), existing->estimate().fit.confidence);
    if (beats_odds(find.fit.confidence, confidence, std::exp(kClearlyBetter))) {
      reinitialise(*existing, find);
    }
    return;
  }
  if (!has_room()) {
    const auto strength = [](const TrackedObject* object) {
      return object->is_doubtful() ? object->existence.strength() : INFINITY;
    };
    TrackedObject* weakest = std::ranges::min(followed_, {}, strength);
    if (Existence::evidence(find.presence) < strength(weakest) + kClearlyBetter) return;
    lose(*weakest);
  }
  add(find, at_once);
}

TrackedObject& TrackTable::force_add(const Estimate& find) {
  if (TrackedObject* existing = object_at(find.shape.pose)) {
    lose(*existing);
  } else if (!has_room()) {
    const auto confidence = [](const TrackedObject* held) { return held->track.fit.confidence; };
    lose(*std::ranges::min(followed_, {}, confidence));
  }
  TrackedObject& object = add(find, true);
  object.existence.mark_certain();
  return object;
}

// Starts an object again from a find. The jump to the find does not count as motion.
void TrackTable::reinitialise(TrackedObject& object, const Estimate& find) {
  object.follower.start(find);
  object.motion = Motion(find.shape.pose);
  object.appearance = appearance_of(find.shape);
  const float error = kAssumedFitError * space_->extent() * find.shape.pose.scale();
  const Appearance beside = sampler_.sample(frame(), find.shape.points, {error, error});
  object.identity = Identity(object.appearance, raw_difference(object.appearance, beside));
  object.existence.observe(find.presence);
  object.unseen_for = {};
  object.unseen_frames = 0;
  object.is_new = true;
}

// If no slot is free, the object that has been lost for longest is forgotten.
TrackedObject& TrackTable::add(const Estimate& find, bool at_once) {
  const auto free = std::ranges::find(objects_, State::kFree, &TrackedObject::state);
  TrackedObject& object =
      free != objects_.end() ? *free : *std::ranges::max(hidden_, {}, &TrackedObject::unseen_for);
  object.state = State::kTentative;
  object.track.id = INT64_MAX;
  object.existence = {};
  scene_change_.change(frame());
  reinitialise(object, find);
  rebuild_lists();
  assign_id(object, at_once);
  return object;
}

// A tentative object takes the id of the lost one that it matches best, or a new id once confirmed.
void TrackTable::assign_id(TrackedObject& object, bool at_once) {
  TrackedObject* known = nullptr;
  float least = options_.exact && !needs_guesses() ? INFINITY : 1;
  for (TrackedObject* lost : hidden_) {
    const float own = cost(*lost, object);
    if (own <= least) known = lost;
    least = std::min(least, own);
  }
  const bool is_expected = known != nullptr && least <= 1 && known->existence.was_certain();
  if (!at_once && !is_expected && !object.existence.is_confirmed()) return;
  if (known != nullptr) {
    object.track.id = known->track.id;
    object.identity = known->identity;
    object.identity.resume(object.appearance);
    object.motion = known->motion;
    object.motion.observe(object.estimate().shape.pose, kPositionError);
    if (is_expected) object.existence.mark_certain();
    known->state = State::kFree;
  } else {
    // An object that comes out from behind another does not look like itself at first.
    const bool may_be_emerging = !hidden_.empty() && is_overlapped(object);
    if (may_be_emerging && !at_once && object.estimate().fit.confidence < kSureFrom) return;
    object.track.id = next_id_++;
  }
  object.state = State::kHeld;
  object.is_new = true;
  rebuild_lists();
}

void TrackTable::lose(TrackedObject& object) {
  const bool is_remembered = options_.exact || object.unseen_for <= options_.memory;
  object.state = object.state == State::kHeld && is_remembered ? State::kHidden : State::kFree;
  object.track.fit.status = Status::kLost;
  if (options_.exact) object.track.fit.confidence = 0;
  rebuild_lists();
}

// A lost object may be matched anywhere once a whole pass has been made since its loss.
// Before that, a similar object far away may be another one that was there all along.
void TrackTable::note_pass(int frames) {
  for (TrackedObject* object : hidden_) {
    if (object->unseen_frames >= frames) object->motion.forget_position();
  }
}

void TrackTable::rebuild_lists() {
  followed_.clear();
  hidden_.clear();
  for (TrackedObject& object : objects_) {
    if (object.is_followed()) followed_.push_back(&object);
    if (object.state == State::kHidden) hidden_.push_back(&object);
  }
  const auto id = [](const TrackedObject* object) { return object->track.id; };
  std::ranges::sort(followed_, {}, id);
  std::ranges::sort(hidden_, {}, id);
}

}  // namespace pdmcore
