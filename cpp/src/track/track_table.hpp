// The objects that a tracker follows or remembers, and which id goes to which.
#pragma once

#include "track/object.hpp"

namespace pdmcore {

class TrackTable {
 public:
  using Objects = std::span<TrackedObject* const>;

  /// Only the constructor allocates. `search` follows the objects, and must outlive the table.
  TrackTable(Search& search, const TrackerOptions& options);

  /// In order of id. A span is good until the next call that is not const.
  [[nodiscard]] Objects followed() const { return followed_; }
  [[nodiscard]] Objects hidden() const { return hidden_; }
  [[nodiscard]] std::size_t capacity() const { return objects_.size(); }
  [[nodiscard]] bool has_room() const { return std::ssize(followed_) < options_.max_objects; }
  /// Whether the number of objects is known, and some of them have never been seen.
  /// Any fit is then taken as a track, however poor.
  [[nodiscard]] bool needs_guesses() const;
  /// The followed object on which a shape in this pose would lie, if there is one.
  [[nodiscard]] TrackedObject* object_at(const Pose& pose) const;
  /// Whether a shape has run onto another object than this one.
  [[nodiscard]] bool is_taken(const Shape& shape, const TrackedObject& object) const;

  /// Begins a frame: moves each object on, and ends the ids that have been lost for too long.
  void advance(Seconds elapsed);
  /// Weighs this frame's estimate of each object. Each is then kept, given an id, or lost.
  void update_tracks(Objects objects);
  /// Adds a find if there is room, or if it is clearly better than a track, which then makes way.
  /// With `at_once` it gets an id now, and is never tentative.
  void offer(const Estimate& find, bool at_once);
  /// Adds a find that the caller has asked for. The least confident track makes way if need be.
  TrackedObject& force_add(const Estimate& find);
  /// Notes that the whole picture has been searched, over the last so many frames.
  void note_pass(int frames);

 private:
  [[nodiscard]] const ImageView& frame() const { return search_->scratch().pyramid.image(); }
  [[nodiscard]] Appearance appearance_of(const Shape& shape) const;
  [[nodiscard]] bool looks_replaced(const TrackedObject& object) const;
  [[nodiscard]] bool coincide(const Shape& first, const Shape& second) const;
  [[nodiscard]] bool is_overlapped(const TrackedObject& object) const;
  [[nodiscard]] float cost(const TrackedObject& known, const TrackedObject& seen) const;
  void remove_duplicates();
  void accept(TrackedObject& object);
  void reinitialise(TrackedObject& object, const Estimate& find);
  TrackedObject& add(const Estimate& find, bool at_once);
  void assign_id(TrackedObject& object, bool at_once);
  void lose(TrackedObject& object);
  void rebuild_lists();

  Search* search_;
  const ShapeSpace* space_;
  TrackerOptions options_;
  AppearanceSampler sampler_;
  SceneChange scene_change_;
  std::vector<TrackedObject> objects_;
  std::vector<TrackedObject*> followed_;
  std::vector<TrackedObject*> hidden_;
  std::int64_t next_id_ = 0;
};

}  // namespace pdmcore
