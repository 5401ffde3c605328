#include "track/detection_scheduler.hpp"

#include <utility>

namespace pdmcore {
namespace {

// A round of the whole frame spends this share of its budget on scanning, and the rest on fitting.
constexpr float kScanShare = 0.6F;
// While an object is followed, the search for others takes at most this much of each frame.
constexpr Work kSideSearchWork = 200;
// A first frame has no earlier result to fall back on. This much covers the usual orientations.
constexpr Work kFirstFrameWork = 20000;
// A frame that comes this long after the last, as in a time-lapse, is searched as a first frame is.
constexpr Seconds kLongGap{1};
// A whole frame that changes by more than this follows a cut, or is the next of a series of stills.
constexpr float kNewScene = 0.15F;
// The scan near a lost object runs in every frame at first.
// Its interval grows by one frame each time that this many have passed.
constexpr int kFramesNearLoss = 8;
// The scan near a lost object reaches this many of the object's sizes to each side.
constexpr float kReachNearLoss = 1.5F;
// The wait doubles after each pass that ends with the table full, up to this many frames.
constexpr int kMaxSearchBackoff = 256;
// While the search is stalled, it runs before the following in one frame of this many.
constexpr int kStarvedAfterFrames = 4;
// Blocks have at most this many places a side, which is a small share of a frame's work.
constexpr int kLargestBlockSide = 48;
// A fit is more likely wrong than right below this confidence.
constexpr float kPoorBelow = 0.5F;
// The score of a lost object's last or predicted pose. It is low, so detections are fitted first.
constexpr float kGuessScore = 1e-3F;

bool may_improve(const TrackedObject* object) {
  return object->is_doubtful() || object->follower.usual_confidence() < kPoorBelow;
}

}  // namespace

DetectionScheduler::DetectionScheduler(const Model& model, TrackTable& table,
                                       const TrackerOptions& options)
    : search_(model),
      table_(&table),
      options_(options),
      sweep_(search_, {.rotate = options.rotate, .min_size = options.min_size}),
      shortlist_(kMaxMissesInARow + kCandidatesPerObject * options.max_objects,
                 search_.model().space.extent()),
      find_(search_) {
  losses_.reserve(table.capacity());
}

bool DetectionScheduler::wants_objects() const {
  return table_->has_room() ||
         (backoff_left_ == 0 && std::ranges::any_of(table_->followed(), may_improve));
}

bool DetectionScheduler::is_searching() const {
  return options_.search && wants_objects() && !has_ended_pass_;
}

bool DetectionScheduler::is_starved() const {
  return stalled_frames_ > 0 && stalled_frames_ % kStarvedAfterFrames == 0;
}

void DetectionScheduler::look_at(const ImageView& frame, const Deadline& deadline,
                                 std::span<Seconds> step_times, Seconds elapsed) {
  search_.look_at(frame, deadline, step_times);
  const std::array size{frame.width, frame.height};
  is_first_frame_ = frame_size_[0] == 0 || elapsed >= kLongGap;
  if (std::exchange(frame_size_, size) != size) frames_in_pass_ = 0;
  if (backoff_left_ > 0) --backoff_left_;
  has_ended_pass_ = false;
}

void DetectionScheduler::run(const FrameOptions& frame, Work work_done) {
  if (!wants_objects()) {
    if (!table_->followed().empty()) {
      const Pose& pose = table_->followed().back()->estimate().shape.pose;
      sweep_.expect(pose.scale() * search_.model().space.extent());
    }
    frames_in_pass_ = stalled_frames_ = 0;
    return;
  }
  // Pins are for a held object, if there is one.
  search_.scratch().pins = table_->followed().empty() ? frame.pinned : std::span<const Pin>{};
  is_thorough_ = frame.whole_search || (is_first_frame_ && !frame.deadline);
  const Work most = table_->followed().empty() ? kFrameWork : kSideSearchWork;
  const Work spare = std::min(kFrameWork - work_done, most);
  work_budget_ = frame.whole_search ? INFINITY : (is_thorough_ ? kFirstFrameWork : spare);
  const ImageView& image = search_.scratch().pyramid.image();
  is_only_view_ =
      (frame.whole_search && scene_change_.change(image) > kNewScene) || is_first_frame_;
  scan_work_ = 0;
  if (frames_in_pass_ == 0 || (frame.whole_search && !frame.deadline)) {
    frames_in_pass_ = 0;
    round_ = Round::kNone;
    block_side_ = kLargestBlockSide;
    sweep_.limit_block_side(block_side_);
    if (options_.search) sweep_.restart();
  }
  frames_in_pass_ = std::min(frames_in_pass_, INT32_MAX - 1) + 1;
  ++stalled_frames_;  // Any finished job sets it back.

  try_boxes(frame.candidates);
  if (round_ == Round::kNone) begin_round(Round::kNearLosses);
  if (round_ == Round::kNearLosses) {
    if (!run_round()) return;
    if (options_.search && wants_objects()) begin_round(Round::kWholeFrame);
  }
  if (round_ == Round::kWholeFrame && run_round() && sweep_.ends_pass()) end_pass();
  if (!search_.scratch().deadline.missed()) stalled_frames_ = 0;
}

// Fits the caller's boxes. After a missed deadline, the next frame begins with the next box.
// So a false box cannot block the others.
void DetectionScheduler::try_boxes(std::span<const Box> boxes) {
  const std::size_t first = std::exchange(next_box_, 0);
  for (std::size_t i = first; i < first + boxes.size() && wants_objects(); ++i) {
    is_fitting_ = false;
    search_.forget();
    search_.fit(boxes[i % boxes.size()], {.rotate = options_.rotate});
    offer_result(true);
    if (search_.scratch().deadline.missed()) {
      next_box_ = (i + 1) % boxes.size();
      return;
    }
  }
}

void DetectionScheduler::begin_round(Round round) {
  round_ = round;
  is_scanning_ = true;
  is_fitting_ = false;
  next_candidate_ = 0;
  misses_ = interruptions_ = 0;
  shortlist_.clear(table_->needs_guesses() ? std::numeric_limits<float>::lowest() : 0);
  work_to_scan_ = kScanShare * (work_budget_ - scan_work_ - search_.work_done());
  if (round == Round::kWholeFrame) return sweep_.begin_round();

  losses_.clear();
  for (const TrackedObject* lost : table_->hidden()) {
    const int interval = is_thorough_ ? 1 : 1 + lost->unseen_frames / kFramesNearLoss;
    if (lost->unseen_frames / interval == (lost->unseen_frames - 1) / interval) continue;
    // It may have kept its course, or stopped.
    const Pose& last = lost->follower.shape().pose;
    const Pose expected = lost->motion.predict(last);
    shortlist_.offer({.pose = last, .score = kGuessScore});
    shortlist_.offer({.pose = expected, .score = kGuessScore});
    Pose between = last;
    between.shift = (last.shift + expected.shift) * 0.5F;
    if (options_.search) losses_.push_back(between);
  }
}

bool DetectionScheduler::run_round() {
  if (is_scanning_ && !(round_ == Round::kWholeFrame ? scan_whole_frame() : scan_near_losses())) {
    return false;
  }
  is_scanning_ = false;
  if (!fit_candidates()) return false;
  round_ = Round::kNone;
  return true;
}

bool DetectionScheduler::scan_near_losses() {
  for (; !losses_.empty(); losses_.pop_back()) {
    if (search_.scratch().deadline.passed()) return false;
    const Detector& detector = *search_.model().detector;
    const float places =
        1 + 2 * kReachNearLoss * search_.model().space.extent() / detector.spacing();
    const int most = std::clamp(block_side_, detector.min_block_side(), detector.max_block_side());
    const auto side = static_cast<int>(bounded(places, 1, static_cast<float>(most)));
    const float to_corner = -detector.spacing() * static_cast<float>(side - 1) / 2;
    const Block block{.first = losses_.back() * Pose{1, 0, {to_corner, to_corner}},
                      .columns = side,
                      .rows = side,
                      .is_resumed = interruptions_ > 0};
    detector.scan(search_.scratch(), block, shortlist_);
    note_scan();
    if (search_.scratch().deadline.missed()) return false;
    scan_work_ += detector.cost(block);
  }
  return true;
}

// Every round scans at least one block, however small its budget.
bool DetectionScheduler::scan_whole_frame() {
  while (sweep_.has_more()) {
    if (search_.scratch().deadline.passed()) return false;
    const Work work = sweep_.scan(shortlist_);
    scan_work_ += work;
    work_to_scan_ -= work;
    note_scan();
    if (search_.scratch().deadline.missed()) return false;
    if (work_to_scan_ <= 0) break;
  }
  return true;
}

// A template detector cannot resume a block, so blocks shrink while deadlines keep cutting them.
void DetectionScheduler::note_scan() {
  if (!search_.scratch().deadline.missed()) {
    interruptions_ = stalled_frames_ = 0;
  } else if (++interruptions_ % 2 == 0) {
    block_side_ = block_side_ * 2 / 3;
    sweep_.limit_block_side(block_side_);
  }
}

bool DetectionScheduler::fit_candidates() {
  const std::span<const Candidate> candidates = shortlist_.candidates();
  const auto has_work_left = [&] { return scan_work_ + search_.work_done() < work_budget_; };
  for (; next_candidate_ < candidates.size() && wants_objects(); ++next_candidate_) {
    if (search_.scratch().deadline.passed()) return false;
    const Candidate& candidate = candidates[next_candidate_];
    if (!is_fitting_) {
      if (misses_ == kMaxMissesInARow || (misses_ > 0 && !has_work_left())) break;
      if (!is_worth_fitting(candidate)) continue;
      search_.forget();
      search_.attempt(candidate.pose);
    } else if (search_.is_suspended()) {
      search_.resume();
    }
    const bool is_found = FindThreshold::from(options_.min_confidence).is_met_by(search_);
    if (search_.presence() >= kPromisingFrom && (is_thorough_ || !is_found)) {
      search_.retry(has_work_left() ? kCandidateRetries : 1);
    }
    is_fitting_ = search_.scratch().deadline.missed();
    if (is_fitting_) return false;
    stalled_frames_ = 0;
    // The usual places are tried whatever the frame shows, so they do not count as misses.
    if (search_.presence() < kFoundFrom && candidate.score != kTryFirst) ++misses_;
    if (search_.presence() >= kFoundFrom) misses_ = 0;
    offer_result(is_only_view_);
  }
  return true;
}

bool DetectionScheduler::is_worth_fitting(const Candidate& candidate) const {
  const TrackedObject* existing = table_->object_at(candidate.pose);
  return existing == nullptr || may_improve(existing);
}

void DetectionScheduler::offer_result(bool at_once) {
  const bool is_guess = table_->needs_guesses() && search_.judged();
  if (!is_guess && !FindThreshold::from(options_.min_confidence).is_met_by(search_)) return;
  find_.take(search_);
  table_->offer(find_, at_once || is_guess || options_.min_confidence.has_value());
}

void DetectionScheduler::end_pass() {
  if (table_->has_room()) {
    table_->note_pass(frames_in_pass_);
    backoff_ = 0;
  } else {
    backoff_left_ = backoff_ = std::min(2 * backoff_ + kStarvedAfterFrames, kMaxSearchBackoff);
  }
  frames_in_pass_ = 1;
  has_ended_pass_ = true;
}

}  // namespace pdmcore
