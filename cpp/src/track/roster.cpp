#include "track/roster.hpp"

#include "search/candidates.hpp"

namespace pdmcore {
namespace {

using State = TrackedObject::State;

// There is room to remember as many objects as can be held, and this many more.
constexpr int kSpareObjects = 3;
// A lost object may turn up within this many of its sizes from where it was, or was heading.
constexpr float kReach = 2;
// The reach grows by this many sizes for each second out of view: a head at a brisk walk.
constexpr float kReachPerSecond = 7;
// Two tracks whose points are within this share of the size, on average, lie on one object.
constexpr float kOneObject = 0.25F;
// One object may cover part of another if their centres are within this many sizes.
constexpr float kOverlapReach = 1;
// A find is clearly better than a doubtful track if it is sure, or its presence is this much
// higher.
constexpr float kClearlyBetter = 0.25F;
// A find is a clearly better fit than its track's if its odds of being right are this many times as
// high. Two good fits of one object seldom differ by as much.
constexpr float kBetterFitOdds = 2;

}  // namespace

Roster::Roster(Search& search, const TrackerOptions& options)
    : search_(&search),
      space_(&search.model().space),
      max_objects_(options.max_objects),
      memory_(options.memory),
      sampler_(space_->points()),
      objects_(2 * options.max_objects + kSpareObjects, TrackedObject(search)) {
  held_.reserve(objects_.size());
  hidden_.reserve(objects_.size());
}

TrackedObject* Roster::most_doubtful() const {
  TrackedObject* worst = nullptr;
  for (TrackedObject* object : held_) {
    if (!object->doubtful() && object->confirmed()) continue;
    if (worst == nullptr || object->usual_presence() < worst->usual_presence()) worst = object;
  }
  return worst;
}

void Roster::wait(Seconds elapsed) {
  for (TrackedObject* object : held_) object->wait(elapsed);
  if (hidden_.empty()) return;
  for (TrackedObject* object : hidden_) {
    object->wait(elapsed);
    if (object->unseen_for() > memory_) object->release();
  }
  relist();
}

void Roster::hide(TrackedObject& object) {
  object.hide();
  if (object.unseen_for() > memory_) object.release();
  relist();
}

void Roster::release(TrackedObject& object) {
  object.release();
  relist();
}

void Roster::offer_find() {
  TrackedObject* holder = holder_of(search_->shape().pose);
  if (holder == nullptr && has_room()) {
    if (!may_be_emerging()) admit();
    return;
  }
  TrackedObject* rival = holder != nullptr ? holder : most_doubtful();
  if (rival == nullptr || !outranks(*rival)) return;
  if (rival == holder && is_refit_of(*holder)) {
    holder->resume(sampler_);
  } else {
    hide(*rival);
    admit();
  }
}

// Whether the search's result is clearly better than a held object.
bool Roster::outranks(const TrackedObject& rival) const {
  if (rival.doubtful()) {
    return search_->presence() >= std::min(kSureFrom, rival.usual_presence() + kClearlyBetter);
  }
  const float confidence = search_->confidence();
  return !rival.confirmed() && confidence >= kSureFrom &&
         beats_odds(confidence, rival.confidence(), kBetterFitOdds);
}

bool Roster::offer_better_fit() {
  TrackedObject* holder = holder_of(search_->shape().pose);
  if (holder == nullptr) return false;
  const float confidence = search_->confidence();
  if (confidence < kFoundFrom || !beats_odds(confidence, holder->confidence(), kBetterFitOdds)) {
    return false;
  }
  if (!is_refit_of(*holder)) return false;
  holder->resume(sampler_);
  return true;
}

TrackedObject& Roster::insist() {
  if (TrackedObject* holder = holder_of(search_->shape().pose)) {
    if (is_refit_of(*holder)) {
      holder->resume(sampler_);
      return *holder;
    }
    hide(*holder);
  }
  if (!has_room()) {
    const auto confidence = [](const TrackedObject* held) { return held->track().fit.confidence; };
    release(*std::ranges::min(held_, {}, confidence));
  }
  return admit();
}

// Whether the search's result, which lies where a held object does, is of that object. It is if it
// looks like it, or if the picture there has not changed.
bool Roster::is_refit_of(const TrackedObject& object) const {
  const ImageView& frame = search_->scratch().pyramid.image();
  return object.identity().mismatch(sampler_.sample(frame, search_->shape().points)) <= 1 ||
         object.identity().follows_on(sampler_.sample(frame, object.shape().points));
}

TrackedObject& Roster::admit() {
  TrackedObject* object = recognise();
  if (object != nullptr) {
    object->resume(sampler_);
  } else {
    object = &vacancy();
    object->begin(next_id_, sampler_);
    ++next_id_;
  }
  relist();
  return *object;
}

// A find must look like the lost object, and be within its reach. One that is further away may have
// been there all along, unless the whole frame has since been searched in vain.
TrackedObject* Roster::recognise() const {
  const Shape& found = search_->shape();
  const Appearance appearance = sampler_.sample(search_->scratch().pyramid.image(), found.points);
  TrackedObject* best = nullptr;
  float least_cost = 0;
  for (TrackedObject* object : hidden_) {
    const float off_course = sizes_apart(object->identity().expected_pose(), found.pose);
    const float distance = std::min(off_course, sizes_apart(object->shape().pose, found.pose));
    const double reach = kReach + kReachPerSecond * object->unseen_for().count();
    if (distance > reach && !object->seen_absent()) continue;
    const float mismatch = object->identity().mismatch(appearance);
    if (mismatch > 1) continue;
    const float cost = mismatch + std::min(off_course / kReach, 1.0F);
    if (best == nullptr || cost < least_cost) {
      best = object;
      least_cost = cost;
    }
  }
  return best;
}

// An object that passes behind another does not look like itself until most of it is out again. So
// a poor find beside a held object, where a lost one is due, waits rather than take a new id.
bool Roster::may_be_emerging() const {
  const Pose& found = search_->shape().pose;
  const auto covers = [&](const TrackedObject* held) {
    return sizes_apart(held->shape().pose, found) < kOverlapReach;
  };
  const auto is_due = [&](const TrackedObject* lost) {
    return sizes_apart(lost->identity().expected_pose(), found) < kOverlapReach;
  };
  return search_->confidence() < kSureFrom && std::ranges::any_of(held_, covers) &&
         std::ranges::any_of(hidden_, is_due) && recognise() == nullptr;
}

TrackedObject* Roster::holder_of(const Pose& pose) const {
  for (TrackedObject* object : held_) {
    if (same_object(object->shape().pose, pose, *space_)) return object;
  }
  return nullptr;
}

// With no free place, the object that has been lost for longest is forgotten.
TrackedObject& Roster::vacancy() {
  const auto free = std::ranges::find(objects_, State::kFree, &TrackedObject::state);
  if (free != objects_.end()) return *free;
  return *std::ranges::max(hidden_, {}, &TrackedObject::unseen_for);
}

void Roster::separate() {
  const auto coincide = [&](const TrackedObject& first, const TrackedObject& second) {
    if (first.state() != State::kHeld || second.state() != State::kHeld) return false;
    const Shape& shape = first.estimate().shape;
    const float size = space_->extent() * shape.pose.scale();
    return sizes_apart(shape.pose, second.estimate().shape.pose) < kOverlapReach &&
           mean_distance(shape.points, second.estimate().shape.points) < kOneObject * size;
  };
  bool any_hidden = false;
  for (std::size_t i = 0; i < held_.size(); ++i) {
    for (std::size_t j = i + 1; j < held_.size(); ++j) {
      if (!coincide(*held_[i], *held_[j])) continue;
      TrackedObject* stray = claim_cost(*held_[i]) > claim_cost(*held_[j]) ? held_[i] : held_[j];
      stray->hide();
      any_hidden = true;
    }
  }
  if (any_hidden) relist();
}

// How badly a track's estimate agrees with the look and the course of its own object.
float Roster::claim_cost(const TrackedObject& object) const {
  const Identity& identity = object.identity();
  return identity.mismatch(object.appearance()) +
         sizes_apart(identity.expected_pose(), object.estimate().shape.pose);
}

bool Roster::is_overlapped(const TrackedObject& object) const {
  return std::ranges::any_of(held_, [&](const TrackedObject* other) {
    return other != &object &&
           sizes_apart(other->estimate().shape.pose, object.estimate().shape.pose) < kOverlapReach;
  });
}

float Roster::sizes_apart(const Pose& first, const Pose& second) const {
  const float size = space_->extent() * (first.scale() + second.scale()) / 2;
  return length(first.shift - second.shift) / size;
}

void Roster::relist() {
  held_.clear();
  hidden_.clear();
  for (TrackedObject& object : objects_) {
    if (object.state() == State::kHeld) held_.push_back(&object);
    if (object.state() == State::kHidden) hidden_.push_back(&object);
  }
  const auto id = [](const TrackedObject* object) { return object->track().id; };
  std::ranges::sort(held_, {}, id);
  std::ranges::sort(hidden_, {}, id);
}

}  // namespace pdmcore
