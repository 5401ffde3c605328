// The tracker's search for objects, spread over as many frames as its ration of work needs.
//
// It scans a batch of blocks, fits the batch's best candidates, and goes on to the next batch. It
// can stop anywhere, even within a fit, and takes up there in the next frame. So neither the ration
// nor a deadline makes it miss an object: they only delay the find. If a deadline is too short for
// any headway, the search overruns it now and then, by one block or one fit.
//
// Most of a pass goes on the smallest sizes. So that a large object need not wait for them, the
// pass pauses now and then for a quick pass over the large sizes alone.
//
// Since large sizes come first, an object's first fit is often too large: a face may have its eyes
// right and its mouth on the chin. So a find is followed by a closer look, at smaller sizes.
#pragma once

#include "search/candidates.hpp"
#include "search/sweep.hpp"

namespace pdmcore {

/// What the search may do in one frame. The spans must stay valid through the frame.
struct SearchTurn {
  Work ration = 0;
  FindThreshold threshold{};
  /// Where lost objects may be. These are tried before the sweep goes on.
  std::span<const Pose> hints{};
  /// For a pass that begins in this frame. With none, only the hints are tried.
  std::optional<SweepOptions> sweep{};
};

class SpreadSearch {
 public:
  /// Only the constructor allocates. The search must outlive this.
  SpreadSearch(Search& search, int max_objects);

  /// Drops the pass under way, so that the next begins with the first hint and the largest objects.
  void reset();
  /// Makes the next turn begin with the first hint.
  void restart_hints();
  /// Begins a frame's turn, and with it a new pass if none is under way.
  void begin_turn(const SearchTurn& turn);
  /// Works until it has a find, which the Search then holds, or until the turn is over. It spends
  /// no fit on the places of the `known` objects.
  bool find_next(std::span<const Pose> known);

  /// Whether a pass has begun and has yet to cover the whole frame.
  [[nodiscard]] bool under_way() const { return phase_ != Phase::kIdle; }
  /// Whether the last find may yet be followed by a better fit of the same object.
  [[nodiscard]] bool is_looking_closer() const;
  /// Whether the deadline has let the search get nowhere for so long that it should have all of the
  /// next frame's time.
  [[nodiscard]] bool is_starved() const;

 private:
  enum class Phase { kIdle, kScanning, kFitting };
  enum class Outcome { kGoOn, kFound, kTurnOver };

  enum class Source { kSweep, kHint, kCloserLook };

  /// A fit that may take several frames.
  struct Trial {
    Shape shape;
    bool active = false;
    Source source = Source::kSweep;
    int next_step = 0;
    int cuts = 0;  ///< How often a deadline has cut `next_step` short after some headway.
    bool retries_put_off = false;
  };

  Outcome advance(std::span<const Pose> known);
  void begin_trial(const Pose& pose, Source source, std::span<const Pose> known);
  Outcome continue_trial();
  void suspend_trial();
  Outcome look_closer();
  Outcome scan_block();
  void note_miss(Work cost);
  [[nodiscard]] bool has_worthy_candidate() const;
  void begin_batch();
  void end_batch();
  void switch_pass();
  Sweep& current_sweep() { return in_quick_pass_ ? quick_sweep_ : sweep_; }
  void resize_blocks(float factor);
  template <typename Task>
  void run_piece(Task task);
  void note_progress();
  [[nodiscard]] bool wants_hint() const;
  [[nodiscard]] Work work_left() const;
  [[nodiscard]] bool can_afford(Work work) const;

  Search* search_;
  Sweep sweep_;
  Sweep quick_sweep_;
  Shortlist shortlist_;
  Trial trial_;
  /// The find that is due a closer look, and the best candidate within it.
  std::optional<Pose> perhaps_too_large_;
  Shortlist within_;
  Phase phase_ = Phase::kIdle;
  int frame_width_ = 0;
  int frame_height_ = 0;
  float block_side_;
  int fruitless_turns_ = 0;  ///< in a row, in which the deadline let the search get nowhere

  /// The highest scores of the pass's candidates that proved to be nothing, in no order. A search
  /// of the whole frame at once would have given up before any candidate that scores below them
  /// all.
  std::array<float, kMaxMissesInARow> missed_scores_{};

  bool in_quick_pass_ = false;
  Work quick_pass_cost_;  ///< As last measured.
  Work work_since_switch_ = 0;

  // The present batch.
  Work batch_work_ = 0;
  std::size_t next_candidate_ = 0;
  int misses_ = 0;

  // The hints take turns with each other, and with the sweep.
  std::size_t next_hint_ = 0;
  bool hints_are_due_ = true;

  // The present turn.
  SearchTurn turn_;
  Work fit_work_at_start_ = 0;
  Work scan_work_ = 0;
  int blocks_scanned_ = 0;
  std::size_t hints_left_ = 0;
  Work hint_waste_ = 0;
  bool progressed_ = false;
};

}  // namespace pdmcore
