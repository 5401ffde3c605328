#include "track/spread_search.hpp"

#include "track/follower.hpp"
#include "track/overrun.hpp"

namespace pdmcore {
namespace {

// A batch scans for this share of a turn's ration. The rest is for fitting its candidates.
constexpr float kScanShare = 0.7F;
// It scans for at least this much work, or the fits would leave little time for the scanning.
constexpr Work kMinBatchWork = 350;
// A batch ends after this many candidates in a row that prove to be nothing,
constexpr int kMinMissesInARow = 3;
// or after one for each this much work of scanning, if that is more.
constexpr Work kScanWorkPerMiss = 200;
// A turn goes on to the sweep once hints that proved to be nothing have cost this share of its
// ration.
constexpr float kHintShare = 0.2F;
// A hint is tried again in frame after frame, so it gets only this many further starts each time.
constexpr int kHintRetries = 1;
// A find gets a closer look below this confidence. Fits that were too large have reached 0.91.
constexpr float kRightSizeFrom = 0.98F;

// A quick pass looks for objects from this share of the frame's shorter side.
constexpr float kLargeShare = 0.3F;
// Between two quick passes, the whole pass gets this many times the work of one.
constexpr float kWholeToQuick = 2;

// The most places along a block's side. Such a block is about a quarter of an ordinary turn.
constexpr float kLargestBlockSide = 48;
// The fewest. Below this, a block costs little but the border that its windows overhang.
constexpr float kSmallestBlockSide = 6;
// The side changes by this factor, which about halves or doubles a block's cost.
constexpr float kBlockSideStep = 1.5F;
// Blocks shrink after this many fruitless turns in a row. One alone may be the system's doing.
constexpr int kShrinkAfterTurns = 2;
// They grow again when this many fit into one turn.
constexpr int kGrowAfterBlocks = 6;

// While the search gets nowhere, it goes before the following in one frame of this many.
constexpr int kStarvedAfterTurns = 4;
// If that turn too was in vain, no frame is long enough for the next piece of work.
constexpr int kOverrunAfterTurns = kStarvedAfterTurns + 1;

// A step that is cut this often may be longer than any turn, so the fit goes on without the rest.
constexpr int kMostCuts = 2;
// A model of one step has no rest to go on with. On an object, it settles within this many cuts,
constexpr int kMostCutsOfOnlyStep = 4;
// and then moves the points by less than this share of the object's size.
constexpr float kSettledMove = 0.03F;

}  // namespace

SpreadSearch::SpreadSearch(Search& search, int max_objects)
    : search_(&search),
      sweep_(search.model()),
      quick_sweep_(search.model()),
      shortlist_(kMaxMissesInARow + kCandidatesPerObject * max_objects,
                 search.model().space.extent()),
      trial_{.shape = search.model().space.make_shape()},
      within_(1, search.model().space.extent()),
      block_side_(kLargestBlockSide),
      quick_pass_cost_(kMinBatchWork) {
  resize_blocks(1);
}

bool SpreadSearch::is_looking_closer() const {
  return perhaps_too_large_ || (trial_.active && trial_.source == Source::kCloserLook);
}

bool SpreadSearch::is_starved() const {
  return fruitless_turns_ > 0 && fruitless_turns_ % kStarvedAfterTurns == 0;
}

template <typename Task>
void SpreadSearch::run_piece(Task task) {
  if (fruitless_turns_ > kOverrunAfterTurns) {
    overrun(search_->scratch().deadline, task);
  } else {
    task();
  }
}

void SpreadSearch::reset() {
  phase_ = Phase::kIdle;
  trial_.active = false;
  perhaps_too_large_.reset();
  fruitless_turns_ = 0;
  restart_hints();
}

void SpreadSearch::restart_hints() {
  next_hint_ = 0;
  hints_are_due_ = true;
}

void SpreadSearch::begin_turn(const SearchTurn& turn) {
  const ImageView& frame = search_->scratch().pyramid.image();
  if (frame.width != frame_width_ || frame.height != frame_height_) reset();
  frame_width_ = frame.width;
  frame_height_ = frame.height;
  if (phase_ == Phase::kIdle && turn.sweep) {
    sweep_.restart(*search_, *turn.sweep);
    missed_scores_.fill(0);
    in_quick_pass_ = false;
    work_since_switch_ = 0;
    begin_batch();
  }
  turn_ = turn;
  fit_work_at_start_ = search_->work_done();
  scan_work_ = 0;
  blocks_scanned_ = 0;
  hints_left_ = hints_are_due_ || !turn.sweep ? turn.hints.size() : 0;
  hint_waste_ = 0;
  progressed_ = false;
  ++fruitless_turns_;  // Any progress sets it back.
}

bool SpreadSearch::find_next(std::span<const Pose> known) {
  Outcome outcome = Outcome::kGoOn;
  while (outcome == Outcome::kGoOn && !search_->scratch().deadline.passed()) {
    outcome = advance(known);
  }
  if (!search_->scratch().deadline.missed()) fruitless_turns_ = 0;
  return outcome == Outcome::kFound;
}

SpreadSearch::Outcome SpreadSearch::advance(std::span<const Pose> known) {
  if (trial_.active) return continue_trial();
  if (perhaps_too_large_) return look_closer();
  if (wants_hint()) {
    begin_trial(turn_.hints[next_hint_ % turn_.hints.size()], Source::kHint, known);
    ++next_hint_;
    --hints_left_;
    hints_are_due_ = false;
    return Outcome::kGoOn;
  }
  if (phase_ == Phase::kIdle) return Outcome::kTurnOver;
  if (phase_ == Phase::kScanning) return scan_block();

  if (has_worthy_candidate()) {
    const Candidate& candidate = shortlist_.candidates()[next_candidate_];
    if (!in_quick_pass_ || candidate.score != kTryFirst) {
      begin_trial(candidate.pose, Source::kSweep, known);
    }
    ++next_candidate_;
  } else {
    end_batch();
  }
  return Outcome::kGoOn;
}

bool SpreadSearch::has_worthy_candidate() const {
  const int patience = std::clamp(static_cast<int>(batch_work_ / kScanWorkPerMiss),
                                  kMinMissesInARow, kMaxMissesInARow);
  if (next_candidate_ == shortlist_.candidates().size() || misses_ >= patience) return false;
  // A quick pass tries only its best guess, since the whole pass will come to the others.
  if (in_quick_pass_) return misses_ == 0;
  return shortlist_.candidates()[next_candidate_].score >= std::ranges::min(missed_scores_);
}

bool SpreadSearch::wants_hint() const {
  return hints_left_ > 0 && hint_waste_ < kHintShare * turn_.ration;
}

void SpreadSearch::begin_trial(const Pose& pose, Source source, std::span<const Pose> known) {
  const ShapeSpace& space = search_->model().space;
  const auto is_there = [&](const Pose& other) { return same_object(other, pose, space); };
  if (std::ranges::any_of(known, is_there)) return;
  space.reset(trial_.shape, pose);
  trial_.active = true;
  trial_.source = source;
  trial_.next_step = 0;
  trial_.cuts = 0;
  trial_.retries_put_off = false;
}

SpreadSearch::Outcome SpreadSearch::continue_trial() {
  if (!can_afford(search_->attempt_cost(trial_.next_step))) return Outcome::kTurnOver;
  const Work work_before = search_->work_done();
  search_->forget();
  run_piece([&] { search_->attempt(trial_.shape, trial_.next_step); });
  if (!search_->judged()) {
    suspend_trial();
    return Outcome::kTurnOver;
  }
  note_progress();
  const bool from_sweep = trial_.source == Source::kSweep;
  if (from_sweep) hints_are_due_ = true;

  if (search_->presence() >= kPromisingFrom) {
    const auto most = static_cast<float>(from_sweep ? kCandidateRetries : kHintRetries);
    const float least = trial_.retries_put_off ? 1 : 0;
    const float affordable = work_left() / search_->attempt_cost(0);
    const auto retries = static_cast<int>(bounded(affordable, least, most));
    search_->retry(retries);
    const bool unfinished = affordable < most || search_->scratch().deadline.missed();
    if (unfinished && !turn_.threshold.is_met_by(*search_) && !trial_.retries_put_off) {
      // It gets one more chance in the next turn, from the mean shape in its best pose so far.
      search_->model().space.reset(trial_.shape, search_->shape().pose);
      trial_.next_step = 0;
      trial_.cuts = 0;
      trial_.retries_put_off = true;
      return Outcome::kTurnOver;
    }
  }

  trial_.active = false;
  if (search_->presence() < kFoundFrom) {
    note_miss(search_->work_done() - work_before);
  } else if (from_sweep) {
    misses_ = 0;
  }
  if (!turn_.threshold.is_met_by(*search_)) return Outcome::kGoOn;
  // A model with no retries looks at the whole image, and gives the same fit from any start.
  const bool start_matters = !search_->model().retries.empty();
  if (from_sweep && start_matters && search_->confidence() < kRightSizeFrom) {
    perhaps_too_large_ = search_->shape().pose;
  }
  return Outcome::kFound;
}

SpreadSearch::Outcome SpreadSearch::look_closer() {
  const Pose found = perhaps_too_large_.value_or(Pose{});
  bool scanned = false;
  within_.clear();
  run_piece([&] {
    scan_work_ += sweep_.scan_within(found, search_->scratch(), within_);
    scanned = !search_->scratch().deadline.missed();
  });
  if (!scanned) return Outcome::kTurnOver;
  note_progress();
  perhaps_too_large_.reset();
  if (!within_.candidates().empty()) {
    begin_trial(within_.candidates().front().pose, Source::kCloserLook, {});
  }
  return Outcome::kGoOn;
}

void SpreadSearch::note_miss(Work cost) {
  if (trial_.source != Source::kSweep) {
    hint_waste_ += cost;
    return;
  }
  work_since_switch_ += cost;
  // The model's usual places come first whatever the frame shows, so they must not use up the tries
  // of the detector's own candidates.
  const float score = shortlist_.candidates()[next_candidate_ - 1].score;
  if (score == kTryFirst) return;
  ++misses_;
  if (!in_quick_pass_) *std::ranges::min_element(missed_scores_) = score;
}

void SpreadSearch::suspend_trial() {
  const ModelData& model = search_->model();
  // A model's only step runs again even if it finished, since its judge needs what it finds.
  const int stopped_at = has_one_step(model) ? 0 : search_->unfinished_step();
  const bool finished_a_step = stopped_at > trial_.next_step;
  const float size = model.space.extent() * trial_.shape.pose.scale();
  const float least_move = has_one_step(model) ? kSettledMove * size : 0;
  const bool moved = mean_distance(search_->shape().points, trial_.shape.points) > least_move;
  trial_.shape = search_->shape();
  if (!finished_a_step && !moved) return;

  note_progress();
  trial_.next_step = stopped_at;
  trial_.cuts = finished_a_step ? 1 : trial_.cuts + 1;
  const int most_cuts = has_one_step(model) ? kMostCutsOfOnlyStep : kMostCuts;
  if (trial_.cuts >= most_cuts && stopped_at < std::ssize(model.steps)) {
    ++trial_.next_step;
    trial_.cuts = 0;
  }
}

SpreadSearch::Outcome SpreadSearch::scan_block() {
  Sweep& sweep = current_sweep();
  if (sweep.finished() || batch_work_ >= std::max(kScanShare * turn_.ration, kMinBatchWork)) {
    phase_ = Phase::kFitting;
    return Outcome::kGoOn;
  }
  const Work cost = sweep.next_cost();
  if (!can_afford(cost)) return Outcome::kTurnOver;
  bool scanned = false;
  run_piece([&] { scanned = sweep.scan_next(search_->scratch(), shortlist_); });
  if (!scanned) {
    if (fruitless_turns_ >= kShrinkAfterTurns) resize_blocks(1 / kBlockSideStep);
    return Outcome::kTurnOver;
  }
  note_progress();
  hints_are_due_ = true;
  batch_work_ += cost;
  scan_work_ += cost;
  work_since_switch_ += cost;
  ++blocks_scanned_;
  if (blocks_scanned_ == kGrowAfterBlocks) resize_blocks(kBlockSideStep);
  return Outcome::kGoOn;
}

void SpreadSearch::begin_batch() {
  phase_ = Phase::kScanning;
  shortlist_.clear();
  batch_work_ = 0;
  next_candidate_ = 0;
  misses_ = 0;
}

void SpreadSearch::end_batch() {
  if (sweep_.finished()) {
    phase_ = Phase::kIdle;
    hints_are_due_ = true;
    return;
  }
  const bool time_to_switch = in_quick_pass_
                                  ? quick_sweep_.finished()
                                  : work_since_switch_ >= kWholeToQuick * quick_pass_cost_;
  if (time_to_switch) switch_pass();
  begin_batch();
}

void SpreadSearch::switch_pass() {
  if (in_quick_pass_) {
    quick_pass_cost_ = std::max(work_since_switch_, kMinBatchWork);
  } else {
    SweepOptions options = turn_.sweep.value_or(SweepOptions{});
    const float large = kLargeShare * static_cast<float>(std::min(frame_width_, frame_height_));
    options.min_size = std::max(options.min_size.value_or(0), large);
    quick_sweep_.restart(*search_, options);
  }
  in_quick_pass_ = !in_quick_pass_;
  work_since_switch_ = 0;
}

void SpreadSearch::resize_blocks(float factor) {
  block_side_ = std::clamp(block_side_ * factor, kSmallestBlockSide, kLargestBlockSide);
  sweep_.limit_block_side(static_cast<int>(block_side_));
  quick_sweep_.limit_block_side(static_cast<int>(block_side_));
}

void SpreadSearch::note_progress() {
  progressed_ = true;
  fruitless_turns_ = 0;
}

Work SpreadSearch::work_left() const {
  return turn_.ration - scan_work_ - (search_->work_done() - fit_work_at_start_);
}

// Every turn does something, however small its ration.
bool SpreadSearch::can_afford(Work work) const { return !progressed_ || work <= work_left(); }

}  // namespace pdmcore
