// The objects that a tracker holds or remembers, and which id goes to which.
#pragma once

#include "track/object.hpp"

namespace pdmcore {

class Roster {
 public:
  using Objects = std::span<TrackedObject* const>;

  /// Only the constructor allocates. The search must outlive the roster.
  Roster(Search& search, const TrackerOptions& options);

  /// In order of id. A span is good until the next call that is not const.
  [[nodiscard]] Objects held() const { return held_; }
  [[nodiscard]] Objects hidden() const { return hidden_; }
  [[nodiscard]] bool has_room() const { return std::ssize(held_) < max_objects_; }
  /// The held object most likely to be nothing, if any is doubtful or not yet confirmed.
  [[nodiscard]] TrackedObject* most_doubtful() const;
  [[nodiscard]] const AppearanceSampler& sampler() const { return sampler_; }
  /// The most objects that can be held and hidden together.
  [[nodiscard]] std::size_t capacity() const { return objects_.size(); }
  /// The distance between two poses' centres, in the mean size of objects in those poses.
  [[nodiscard]] float sizes_apart(const Pose& first, const Pose& second) const;

  /// Lets time pass, and ends the ids that have been lost for longer than `memory`.
  void wait(Seconds elapsed);
  /// The id is kept for `memory` after the object was last seen.
  void hide(TrackedObject& object);
  void release(TrackedObject& object);

  /// Offers the search's result as a find. It is taken if there is room, or if it is clearly better
  /// than a doubtful track, which then makes way.
  void offer_find();
  /// Gives the search's result to the held object that it lies on, if it is a clearly better fit.
  bool offer_better_fit();
  /// Takes the search's result at the caller's word. The least confident track makes way if need
  /// be.
  TrackedObject& insist();
  /// Where two estimates have run onto one object, hides the track that it does not belong to.
  void separate();
  /// Whether another held object's estimate lies so near that one may cover part of the other.
  [[nodiscard]] bool is_overlapped(const TrackedObject& object) const;

 private:
  /// Gives the search's result the id of the hidden object that it is, or else a new one.
  TrackedObject& admit();
  [[nodiscard]] TrackedObject* recognise() const;
  [[nodiscard]] bool outranks(const TrackedObject& rival) const;
  [[nodiscard]] bool may_be_emerging() const;
  [[nodiscard]] TrackedObject* holder_of(const Pose& pose) const;
  [[nodiscard]] bool is_refit_of(const TrackedObject& object) const;
  TrackedObject& vacancy();
  [[nodiscard]] float claim_cost(const TrackedObject& object) const;
  void relist();

  Search* search_;
  const ShapeSpace* space_;
  int max_objects_;
  Seconds memory_;
  AppearanceSampler sampler_;
  std::vector<TrackedObject> objects_;
  std::vector<TrackedObject*> held_;
  std::vector<TrackedObject*> hidden_;
  std::int64_t next_id_ = 0;
};

}  // namespace pdmcore
