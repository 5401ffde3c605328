#include "track/scout.hpp"

#include <utility>

namespace pdmcore {
namespace {

// A round of the survey scans for this share of its ration. The rest is for fitting.
constexpr float kScanShare = 0.6F;
// A first frame has no earlier result to fall back on. This much covers the usual orientations.
constexpr Work kFirstFrameWork = 20000;
// A frame that comes this long after the last, as in a time-lapse, is searched as a first frame is.
constexpr Seconds kGap{1};
// So much change from one frame to the next is a cut, or the next of some stills.
constexpr float kNewScene = 0.15F;
// A lost object is looked for in every frame at first, and ever more seldom after this many.
constexpr int kFramesNearLoss = 8;
// That look reaches this many of its sizes to each side.
constexpr float kReachNearLoss = 1.5F;
// Each pass that finds nothing better than a doubtful track doubles the rest, up to so many frames.
constexpr int kLongestPause = 256;
// While the search gets nowhere, it goes before the following in one frame of this many.
constexpr int kStarvedAfterFrames = 4;
// Blocks have at most this many places a side, which is a small share of a frame's work.
constexpr int kLargestBlockSide = 48;
// A fit is more likely wrong than right below this confidence.
constexpr float kPoorBelow = 0.5F;
// Where a lost object was is tried after any candidate of the detector's.
constexpr float kGuessScore = 1e-3F;

bool may_improve(const TrackedObject* object) {
  return object->is_doubtful() || object->follower.usual_confidence() < kPoorBelow;
}

}  // namespace

Scout::Scout(const Model& model, Roster& roster, const TrackerOptions& options)
    : search_(model),
      roster_(&roster),
      options_(options),
      survey_(search_, {.rotate = options.rotate, .min_size = options.min_size}),
      shortlist_(kMaxMissesInARow + kCandidatesPerObject * options.max_objects,
                 search_.model().space.extent()),
      find_(search_) {
  losses_.reserve(roster.capacity());
}

bool Scout::wants_objects() const {
  return roster_->has_room() ||
         (frames_to_rest_ == 0 && std::ranges::any_of(roster_->followed(), may_improve));
}

bool Scout::under_way() const { return options_.search && wants_objects() && !has_ended_pass_; }

bool Scout::is_starved() const {
  return fruitless_frames_ > 0 && fruitless_frames_ % kStarvedAfterFrames == 0;
}

void Scout::look_at(const ImageView& frame, const Deadline& deadline, std::span<Seconds> step_times,
                    Seconds elapsed) {
  search_.look_at(frame, deadline, step_times);
  const std::array size{frame.width, frame.height};
  is_fresh_ = frame_size_[0] == 0 || elapsed >= kGap;
  if (std::exchange(frame_size_, size) != size) frames_in_pass_ = 0;
  if (frames_to_rest_ > 0) --frames_to_rest_;
  has_ended_pass_ = false;
}

void Scout::take_turn(const FrameOptions& frame, Work work_done) {
  if (!wants_objects()) {
    if (!roster_->followed().empty()) {
      const Pose& pose = roster_->followed().back()->estimate().shape.pose;
      survey_.expect(pose.scale() * search_.model().space.extent());
    }
    frames_in_pass_ = fruitless_frames_ = 0;
    return;
  }
  // Pins are for a held object, if there is one.
  search_.scratch().pins = roster_->followed().empty() ? frame.pinned : std::span<const Pin>{};
  is_unhurried_ = frame.whole_search || (is_fresh_ && !frame.deadline);
  ration_ =
      frame.whole_search ? INFINITY : (is_unhurried_ ? kFirstFrameWork : kFrameWork - work_done);
  const ImageView& image = search_.scratch().pyramid.image();
  is_only_view_ = (frame.whole_search && scene_.change(image) > kNewScene) || is_fresh_;
  scan_work_ = 0;
  if (frames_in_pass_ == 0 || (frame.whole_search && !frame.deadline)) {
    frames_in_pass_ = 0;
    round_ = Round::kNone;
    block_side_ = kLargestBlockSide;
    survey_.limit_block_side(block_side_);
    if (options_.search) survey_.restart();
  }
  frames_in_pass_ = std::min(frames_in_pass_, INT32_MAX - 1) + 1;
  ++fruitless_frames_;  // Any finished job sets it back.

  try_boxes(frame.candidates);
  if (round_ == Round::kNone) begin_round(Round::kNearLosses);
  if (round_ == Round::kNearLosses) {
    if (!run_round()) return;
    if (options_.search && wants_objects()) begin_round(Round::kSurvey);
  }
  if (round_ == Round::kSurvey && run_round() && survey_.ends_pass()) end_pass();
  if (!search_.scratch().deadline.missed()) fruitless_frames_ = 0;
}

// After a deadline the next frame begins with the next box, so that a false one cannot block the
// rest.
void Scout::try_boxes(std::span<const Box> boxes) {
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

void Scout::begin_round(Round round) {
  round_ = round;
  is_scanning_ = true;
  is_fitting_ = false;
  next_candidate_ = 0;
  misses_ = cuts_ = 0;
  shortlist_.clear(roster_->needs_guesses() ? std::numeric_limits<float>::lowest() : 0);
  work_to_scan_ = kScanShare * (ration_ - scan_work_ - search_.work_done());
  if (round == Round::kSurvey) return survey_.begin_round();

  losses_.clear();
  for (const TrackedObject* lost : roster_->hidden()) {
    const int interval = is_unhurried_ ? 1 : 1 + lost->unseen_frames / kFramesNearLoss;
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

bool Scout::run_round() {
  if (is_scanning_ && !(round_ == Round::kSurvey ? scan_survey() : scan_near_losses())) {
    return false;
  }
  is_scanning_ = false;
  if (!fit_candidates()) return false;
  round_ = Round::kNone;
  return true;
}

bool Scout::scan_near_losses() {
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
                      .is_resumed = cuts_ > 0};
    detector.scan(search_.scratch(), block, shortlist_);
    note_scan();
    if (search_.scratch().deadline.missed()) return false;
    scan_work_ += detector.cost(block);
  }
  return true;
}

// Every round scans something, however small its ration.
bool Scout::scan_survey() {
  while (survey_.has_more()) {
    if (search_.scratch().deadline.passed()) return false;
    const Work work = survey_.scan(shortlist_);
    scan_work_ += work;
    work_to_scan_ -= work;
    note_scan();
    if (search_.scratch().deadline.missed()) return false;
    if (work_to_scan_ <= 0) break;
  }
  return true;
}

// A template cannot keep half of a block, so one that no frame has time for is made smaller.
void Scout::note_scan() {
  if (!search_.scratch().deadline.missed()) {
    cuts_ = fruitless_frames_ = 0;
  } else if (++cuts_ % 2 == 0) {
    block_side_ = block_side_ * 2 / 3;
    survey_.limit_block_side(block_side_);
  }
}

bool Scout::fit_candidates() {
  const std::span<const Candidate> candidates = shortlist_.candidates();
  const auto has_work_left = [&] { return scan_work_ + search_.work_done() < ration_; };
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
    if (search_.presence() >= kPromisingFrom && (is_unhurried_ || !is_found)) {
      search_.retry(has_work_left() ? kCandidateRetries : 1);
    }
    is_fitting_ = search_.scratch().deadline.missed();
    if (is_fitting_) return false;
    fruitless_frames_ = 0;
    // The usual places come first whatever the frame shows, so they use up nobody's tries.
    if (search_.presence() < kFoundFrom && candidate.score != kTryFirst) ++misses_;
    if (search_.presence() >= kFoundFrom) misses_ = 0;
    offer_result(is_only_view_);
  }
  return true;
}

bool Scout::is_worth_fitting(const Candidate& candidate) const {
  const TrackedObject* holder = roster_->holder_of(candidate.pose);
  return holder == nullptr || may_improve(holder);
}

void Scout::offer_result(bool at_once) {
  const bool is_guess = roster_->needs_guesses() && search_.judged();
  if (!is_guess && !FindThreshold::from(options_.min_confidence).is_met_by(search_)) return;
  find_.take(search_);
  roster_->offer(find_, at_once || is_guess || options_.min_confidence.has_value());
}

void Scout::end_pass() {
  if (roster_->has_room()) {
    roster_->note_pass(frames_in_pass_);
    rest_ = 0;
  } else {
    frames_to_rest_ = rest_ = std::min(2 * rest_ + kStarvedAfterFrames, kLongestPause);
  }
  frames_in_pass_ = 1;
  has_ended_pass_ = true;
}

}  // namespace pdmcore
