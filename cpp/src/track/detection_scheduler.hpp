// The tracker's search for objects, spread over frames so that each keeps to its budget of work.
//
// The search runs in rounds. A round gathers candidates and then fits them, best first.
// One kind of round scans near lost objects, and the other sweeps the whole frame.
// A deadline may stop a round anywhere. It goes on from there in the next frame.
#pragma once

#include "search/candidates.hpp"
#include "track/multiscale_sweep.hpp"
#include "track/track_table.hpp"

namespace pdmcore {

class DetectionScheduler {
 public:
  /// Only the constructor allocates. The table must outlive the scheduler.
  DetectionScheduler(const Model& model, TrackTable& table, const TrackerOptions& options);

  /// Whether there is room for an object, or it is time to seek a better one than a doubtful track.
  [[nodiscard]] bool wants_objects() const;
  /// Whether the last frame ended with part of the picture still to be searched.
  [[nodiscard]] bool is_searching() const;
  /// Whether deadlines have stalled the search for so long that it should run before the following.
  [[nodiscard]] bool is_starved() const;

  /// Begins a frame. `elapsed` is the time since the last one.
  void look_at(const ImageView& frame, const Deadline& deadline, std::span<Seconds> step_times,
               Seconds elapsed);
  /// Does a frame's share of the search, after other jobs have taken `work_done`.
  void run(const FrameOptions& frame, Work work_done);

 private:
  enum class Round { kNone, kNearLosses, kWholeFrame };

  void try_boxes(std::span<const Box> boxes);
  void begin_round(Round round);
  /// These return false if the deadline has passed.
  bool run_round();
  bool scan_near_losses();
  bool scan_whole_frame();
  bool fit_candidates();
  void note_scan();
  void offer_result(bool at_once);
  void end_pass();
  [[nodiscard]] bool is_worth_fitting(const Candidate& candidate) const;

  Search search_;
  TrackTable* table_;
  TrackerOptions options_;
  MultiscaleSweep sweep_;
  Shortlist shortlist_;
  Estimate find_;
  std::array<int, 2> frame_size_{};
  SceneChange scene_change_;

  // The present frame.
  bool is_first_frame_ = true;  ///< also true after a long gap
  /// Whether the frame may take far more work than kFrameWork.
  bool is_thorough_ = false;
  /// Whether no further view of this scene can be counted on, so that a find is given at once.
  bool is_only_view_ = false;
  Work work_budget_ = 0;
  Work scan_work_ = 0;

  // The present round.
  Round round_ = Round::kNone;
  std::vector<Pose> losses_;  ///< the places that are still to be scanned
  Work work_to_scan_ = 0;
  bool is_scanning_ = false;
  bool is_fitting_ = false;  ///< whether the search holds an unfinished candidate
  std::size_t next_candidate_ = 0;
  int misses_ = 0;         ///< candidates in a row that were no object
  int interruptions_ = 0;  ///< how often deadlines have cut the present block short
  int block_side_ = 0;
  std::size_t next_box_ = 0;

  int frames_in_pass_ = 0;
  bool has_ended_pass_ = false;
  int stalled_frames_ = 0;  ///< frames in a row in which no scan or fit was finished
  /// While the table is full, the search for a better object waits this many frames between passes.
  int backoff_ = 0;
  int backoff_left_ = 0;
};

}  // namespace pdmcore
