#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pdmcore/fitter.hpp"

namespace pdmcore {

/// The options of a new tracker.
struct TrackerOptions {
  int max_objects = 1;
  /// 0 is off, and larger values trade lag for steadiness.
  float smoothing = 1;
  /// Look for objects with the model's detector. If not, they come from `start` or `candidates`.
  bool search = true;
  /// As in FindOptions. An object that is held is followed through any rotation regardless.
  bool rotate = false;
  /// As in FindOptions.
  std::optional<float> min_size{};
  /// How long a lost object keeps its id.
  Seconds memory{3};
  /// As in FindOptions, for the find that starts a track. A track is not lost while the chance that
  /// it lies on an object is at least this.
  std::optional<float> min_confidence{};
  /// Exactly `max_objects` are there. The best so many are always given, under the same ids.
  bool exact = false;
};

/// The options of one frame.
struct FrameOptions {
  /// The frame's timestamp. By default, a thirtieth of a second after the last.
  std::optional<Seconds> time{};
  /// These apply to the object that lies nearest to them.
  std::span<const Pin> pinned{};
  /// The time allowed, from the start of the call.
  std::optional<Seconds> deadline{};
  /// Candidates from a detector of your own. They are tried only if they are wanted.
  std::span<const Box> candidates{};
  /// Search all of this frame if objects are wanted, and not just a share that keeps the frame
  /// under about a millisecond. For recordings and stills, where no one is waiting.
  bool whole_search = false;
  /// As in FitOptions.
  std::span<Seconds> step_times{};
};

/// One object in one frame.
struct Track {
  std::int64_t id = 0;
  /// Smoothed, in pixels.
  std::vector<Point> points;
  /// This frame's fit, not smoothed.
  Fit fit;
};

inline namespace PDMCORE_ABI {

/// Follows objects from frame to frame. The promises of Fitter hold here too.
class PDMCORE_API Tracker {
 public:
  explicit Tracker(const Model& model, const TrackerOptions& options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  /// Starts a track from a box or a shape. If the tracker is full, the least confident track makes
  /// way. Returns null, and changes nothing, if there is no object there. If the deadline comes
  /// before that is known, the track has the status kDeadline, and later frames judge it.
  const Track* start(const ImageView& frame, const Box& box, std::optional<Seconds> deadline = {});
  const Track* start(const ImageView& frame, std::span<const Point> points,
                     std::optional<Seconds> deadline = {});

  /// The objects held in this frame, in order of id.
  std::span<const Track* const> update(const ImageView& frame, const FrameOptions& options = {});
  /// The tracks lost lately, whose ids are still kept, as they were last seen.
  [[nodiscard]] std::span<const Track* const> hidden() const;
  /// Whether a search is still under way, so that an object may be in view and not yet found. It is
  /// false after a frame that ends a pass over the whole picture, and while no object is wanted.
  [[nodiscard]] bool searching() const;
  /// Whether the next frame would try `candidates`: there is room, or a track is doubtful.
  [[nodiscard]] bool wants_candidates() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Smooths a recorded track in place, forwards and backwards, so that it has no lag.
/// `points` holds one shape for each of the rising `times`.
PDMCORE_API void smooth(std::span<Point> points, std::span<const Seconds> times,
                        float smoothing = 1);

}  // namespace PDMCORE_ABI
}  // namespace pdmcore
