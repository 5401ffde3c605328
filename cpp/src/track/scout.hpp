// The tracker's search for objects, spread over as many frames as its ration of work needs.
//
// It works in rounds. Each gathers candidates and then fits them, best first. One kind of round
// looks where objects were lost, and the other goes on with the survey of the whole picture. A
// deadline may stop a round anywhere, and it goes on from there in the next frame.
#pragma once

#include "search/candidates.hpp"
#include "track/roster.hpp"
#include "track/survey.hpp"

namespace pdmcore {

class Scout {
 public:
  /// Only the constructor allocates. The roster must outlive the scout.
  Scout(const Model& model, Roster& roster, const TrackerOptions& options);

  /// Whether there is room for an object, or it is time to seek a better one than a doubtful track.
  [[nodiscard]] bool wants_objects() const;
  /// Whether the last frame ended with part of the picture still to be searched.
  [[nodiscard]] bool under_way() const;
  /// Whether the deadline has let it finish nothing for so long that it should go first for once.
  [[nodiscard]] bool is_starved() const;

  /// Begins a frame that comes so long after the last.
  void look_at(const ImageView& frame, const Deadline& deadline, std::span<Seconds> step_times,
               Seconds elapsed);
  /// Does a frame's share of the search, after other jobs have taken `work_done`.
  void take_turn(const FrameOptions& frame, Work work_done);

 private:
  enum class Round { kNone, kNearLosses, kSurvey };

  void try_boxes(std::span<const Box> boxes);
  void begin_round(Round round);
  /// These return false if the deadline has passed.
  bool run_round();
  bool scan_near_losses();
  bool scan_survey();
  bool fit_candidates();
  void note_scan();
  void offer_result(bool at_once);
  void end_pass();
  [[nodiscard]] bool is_worth_fitting(const Candidate& candidate) const;

  Search search_;
  Roster* roster_;
  TrackerOptions options_;
  Survey survey_;
  Shortlist shortlist_;
  Estimate find_;
  std::array<int, 2> frame_size_{};
  Scene scene_;

  // The present frame.
  bool is_fresh_ = true;  ///< whether it has no predecessor to speak of
  bool is_unhurried_ = false;
  /// Whether no further view of this scene can be counted on, so that a find is given at once.
  bool is_only_view_ = false;
  Work ration_ = 0;
  Work scan_work_ = 0;

  // The present round.
  Round round_ = Round::kNone;
  std::vector<Pose> losses_;  ///< the places that are still to be scanned
  Work work_to_scan_ = 0;
  bool is_scanning_ = false;
  bool is_fitting_ = false;  ///< whether the search holds an unfinished candidate
  std::size_t next_candidate_ = 0;
  int misses_ = 0;
  int cuts_ = 0;  ///< of the present block
  int block_side_ = 0;
  std::size_t next_box_ = 0;

  int frames_in_pass_ = 0;
  bool has_ended_pass_ = false;
  int fruitless_frames_ = 0;
  /// While the tracker is full, the search for a better object rests between passes.
  int rest_ = 0;
  int frames_to_rest_ = 0;
};

}  // namespace pdmcore
