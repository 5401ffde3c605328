// Decides when the tracker searches, how hard, and where first. SpreadSearch does the searching.
#pragma once

#include "track/roster.hpp"
#include "track/spread_search.hpp"

namespace pdmcore {

class Lookout {
 public:
  /// Only the constructor allocates. The search and the roster must outlive the lookout.
  Lookout(Search& search, Roster& roster, const TrackerOptions& options);

  /// Whether there is room for an object, or it is time to seek a better one than a doubtful track.
  [[nodiscard]] bool wants_objects() const;
  /// Whether the last frame ended with part of the frame still to be searched.
  [[nodiscard]] bool under_way() const;
  /// Whether following has left the search no time for so long that it should go first for once.
  [[nodiscard]] bool is_starved() const { return spread_.is_starved(); }

  /// Notes the time since the last frame.
  void wait(Seconds elapsed);
  /// Notes that an object has just been lost, so that the search looks for it at once.
  void note_loss();
  /// Does a frame's share of the search, and offers what it finds to the roster.
  void take_turn(const FrameOptions& frame);

 private:
  [[nodiscard]] bool has_work() const;
  void dismiss_false_tracks();
  void try_boxes(std::span<const Box> boxes);
  void search_frame(const FrameOptions& frame);
  void end_pass();
  void list_hints();
  std::span<const Pose> settled_poses();
  [[nodiscard]] Work ration(const FrameOptions& frame) const;
  [[nodiscard]] FindThreshold threshold() const;
  [[nodiscard]] std::optional<Pose> unusual_orientation() const;

  Search* search_;
  Roster* roster_;
  TrackerOptions options_;
  SpreadSearch spread_;
  std::vector<Pose> hints_;
  std::vector<Pose> settled_;
  std::size_t next_box_ = 0;
  bool is_first_frame_ = true;
  bool follows_gap_ = false;
  /// Set once the video has shown something that passes for an object but is none.
  bool seen_false_track_ = false;
  /// While the tracker is full, the search for a better object rests between passes.
  int rest_frames_;
  int rest_frames_left_ = 0;
};

}  // namespace pdmcore
