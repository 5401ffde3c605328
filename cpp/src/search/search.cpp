#include "search/search.hpp"

#include "base/stopwatch.hpp"

namespace pdmcore {
namespace {

// A start's points are taken to be right to about this, in model units, when pins disagree.
constexpr float kStartDeviation = 0.15F;
// Of several orientations, one this confident ends the trial. A mirrored fit can look fairly good.
constexpr float kCertainFrom = 0.98F;
// Retrying may end early from this confidence on, if enough retries agree with the best result.
// More would cost time, and only pick the luckiest of equals.
constexpr float kProbableFrom = 0.5F;
// This many agreeing retries are enough.
constexpr int kEnoughAgreeing = 2;
// A retry agrees with the best result if their points are within this share of the object's size.
constexpr float kAgreeingWithin = 0.025F;
// Judging a result takes about this much work.
constexpr Work kJudgingWork = 12;
// The visibility of a point that the deadline left no time to look at.
constexpr float kUnknownVisibility = 0.5F;
// Of two results that are both surely wrong, the one that is at least on the object is better.
constexpr double kPresenceMerit = 0.1;

double merit(const Verdict& verdict) {
  return verdict.confidence + kPresenceMerit * verdict.presence;
}

void place(const Shape& shape, Fit& fit) {
  fit.points = shape.points;
  fit.pose = shape.pose;
  std::copy_n(shape.parameters.begin(), fit.parameters.size(), fit.parameters.begin());
  fit.history_length = 0;
}

void obey(std::span<const Pin> pins, Fit& fit) {
  for (const Pin& pin : pins) {
    fit.points[pin.index] = pin.position;
    fit.uncertainty[pin.index] = 0;
    fit.visibility[pin.index] = 1;
  }
}

}  // namespace

void check_pins(std::span<const Pin> pins, const ShapeSpace& space) {
  for (const Pin& pin : pins) {
    require(pin.index >= 0 && pin.index < space.points(),
            "a pinned point's index is not one of the model's points");
    require(in_range(pin.position), "a pinned point is NaN, infinite or beyond 1e7 pixels");
  }
}

void Search::Result::limit_by(float presence, float blind_error) {
  const float confidence = verdict.value_or(Verdict{}).confidence;
  verdict = {.presence = presence, .confidence = std::min(confidence, presence)};
  if (presence >= kFoundFrom) return;
  // The judge takes the object for granted, so its errors are too small where that is in doubt.
  const float trust = presence / kFoundFrom;
  const float blind = blind_error * shape.pose.scale();
  for (float& error : uncertainty) error += (1 - trust) * blind;
}

Search::Search(const Model& model)
    : model_(model),
      scratch_(ModelData::of(model_).space, ModelData::of(model_).plan),
      start_(scratch_.space.make_shape()) {
  const std::vector<float> per_point(start_.points.size());
  trial_ = {.start = start_,
            .shape = start_,
            .uncertainty = per_point,
            .visibility = per_point,
            .depth = scratch_[this->model().findings].depth,
            .attributes = std::vector<float>(this->model().attributes.count())};
  best_ = trial_;
}

Fit Search::make_fit() const {
  Fit fit;
  fit.points = start_.points;
  fit.uncertainty.resize(fit.points.size());
  fit.visibility.resize(fit.points.size());
  fit.depth.resize(best_.depth.size());
  fit.attributes.resize(best_.attributes.size());
  fit.parameters.resize(model().space.modes());
  return fit;
}

void Search::look_at(const ImageView& frame, const Deadline& deadline,
                     std::span<Seconds> step_times) {
  scratch_.deadline = deadline;
  scratch_.step_times = step_times;
  scratch_.look_at(frame);
  work_done_ = 0;
}

void Search::begin(const ImageView& image, const FitOptions& options) {
  Deadline deadline;
  deadline.start(options.deadline);
  look_at(image, deadline, options.step_times);
  check_pins(options.pinned, model().space);
  scratch_.pins = options.pinned;
  std::ranges::fill(options.step_times, Seconds{});
  forget();
}

void Search::forget() {
  has_best_ = false;
  is_suspended_ = false;
  retries_ = 0;
  best_.verdict.reset();
}

void Search::begin_steps(Shape& shape, int first_step) {
  scratch_.begin_search();
  scratch_.start_angle = first_step == 0 ? std::optional(shape.pose.angle()) : std::nullopt;
  scratch_.obey_pins(shape, kStartDeviation);
  scratch_.record(shape);
  step_ = first_step;
  const std::optional<Assessor>& tracking = model().tracking;
  assessor_ = first_step > 0 && tracking ? &*tracking : &model().assessor;
}

void Search::run_steps(Shape& shape) {
  const auto& steps = model().steps;
  for (; step_ < steps.size(); ++step_) {
    const Step& step = *steps[step_];
    if (scratch_.iteration < step.max_iterations()) {
      if (scratch_.deadline.passed()) return;
      const Stopwatch stopwatch(scratch_.step_times, step_);
      step.run(scratch_, shape);
      if (scratch_.deadline.missed()) return;
    }
    work_done_ += step.cost(scratch_.iteration);
    scratch_.iteration = 0;
  }
}

void Search::attempt(const Shape& start, int first_step) {
  if (has_best_ && scratch_.deadline.passed()) return;
  trial_.start = start;
  trial_.shape = start;
  begin_steps(trial_.shape, first_step);
  resume();
}

void Search::resume(Point drift) {
  scratch_.drift = drift;
  trial_.shape.pose.shift = trial_.shape.pose.shift + drift;
  for (Point& point : trial_.shape.points) point = point + drift;
  run_steps(trial_.shape);
  if (!scratch_.deadline.missed()) judge_trial();
  is_suspended_ = scratch_.deadline.missed();
  if (is_suspended_) {
    trial_.verdict.reset();
    if (!judged()) best_ = trial_;
  } else if (!best_.verdict || merit(trial_.verdict.value_or(Verdict{})) > merit(*best_.verdict)) {
    std::swap(trial_, best_);
  }
  has_best_ = true;
}

void Search::judge_trial() {
  const Stopwatch stopwatch(scratch_.step_times, model().steps.size());
  const Verdict verdict = assessor_->judge->assess(
      scratch_, trial_.shape, {.uncertainty = trial_.uncertainty, .visibility = trial_.visibility});
  work_done_ += kJudgingWork;
  trial_.verdict = verdict;
  const auto& presence = assessor_->presence;
  if (presence && verdict.presence > 0) {
    trial_.limit_by(presence->chance(scratch_, trial_.shape), assessor_->judge->blind_error());
  }
  trial_.depth = scratch_[model().findings].depth;
  model().attributes.estimate(scratch_, trial_.shape, trial_.attributes);
}

void Search::attempt(const Pose& start) {
  if (has_best_ && scratch_.deadline.missed()) return;
  model().space.reset(start_, start);
  attempt(start_);
}

void Search::retry(int most) {
  if (retries_ == 0) retried_start_ = best_.start.pose;
  const auto& changes = model().retries;
  const int count = std::min(most, 1 + static_cast<int>(changes.size()));
  int agreeing = 0;
  while (retries_ < count && confidence() < kSureFrom && !scratch_.deadline.missed()) {
    // The first retry keeps the pose that was found, and begins again from the mean shape.
    attempt(retries_ == 0 ? best_.shape.pose : retried_start_ * changes[retries_ - 1]);
    ++retries_;
    if (!model().assessor.judge->trusts_agreement()) continue;
    const float size = model().space.extent() * best_.shape.pose.scale();
    const float gap = mean_distance(trial_.shape.points, best_.shape.points);
    if (gap < kAgreeingWithin * size) ++agreeing;
    if (agreeing >= kEnoughAgreeing && confidence() >= kProbableFrom) return;
  }
}

void Search::exhaust_retries() {
  retry(1 + static_cast<int>(model().retries.size()));
  if (!best_.verdict || confidence() >= kSureFrom) return;
  const float penalty = model().assessor.judge->best_of_n_penalty();
  for (float* chance : {&best_.verdict->presence, &best_.verdict->confidence}) {
    *chance /= *chance + penalty * (1 - *chance);
  }
}

void Search::fit(const Box& box, const FitOptions& options) {
  const auto from = [&](const Pose& orientation) {
    if (confidence() < kCertainFrom) attempt(model().space.pose_in(box, orientation));
  };
  if (options.angle) {
    require(std::isfinite(*options.angle), "the angle is NaN or infinite");
    from(rotation(*options.angle));
    if (model().space.reflects()) from(rotation(*options.angle, true));
  } else {
    for_each_orientation(options.rotate, from);
  }
  exhaust_retries();
}

void Search::fit(std::span<const Point> start) {
  model().space.adopt(start_, start);
  attempt(start_);
  exhaust_retries();
}

int Search::replay(std::span<Point> history) {
  const Deadline deadline = scratch_.deadline;
  scratch_.deadline.start({});
  scratch_.step_times = {};
  scratch_.history = history;
  if (judged()) {
    trial_.shape = best_.start;
    begin_steps(trial_.shape, 0);
    run_steps(trial_.shape);
  } else {  // cut short: all that is known is where it began and ended
    scratch_.record(best_.start);
    scratch_.record(best_.shape);
  }
  const std::size_t written = history.size() - scratch_.history.size();
  scratch_.history = {};
  scratch_.deadline = deadline;
  return static_cast<int>(written / start_.points.size());
}

void Search::report_unseen(const Shape& shape, Fit& fit) const {
  place(shape, fit);
  std::ranges::fill(fit.depth, 0.0F);
  model().attributes.guess(fit.attributes);
  std::ranges::fill(fit.visibility, kUnknownVisibility);
  std::ranges::fill(fit.uncertainty, model().assessor.judge->blind_error() * fit.pose.scale());
  fit.confidence = 0;
  fit.status = Status::kDeadline;
  obey(scratch_.pins, fit);
}

void Search::report(Fit& fit) const {
  if (!judged()) return report_unseen(best_.shape, fit);
  place(best_.shape, fit);
  fit.uncertainty = best_.uncertainty;
  fit.visibility = best_.visibility;
  fit.depth = best_.depth;
  fit.attributes = best_.attributes;
  fit.confidence = confidence();
  fit.status = presence() < kLostBelow ? Status::kLost : Status::kOk;
  if (scratch_.deadline.missed()) fit.status = Status::kDeadline;
  obey(scratch_.pins, fit);
}

}  // namespace pdmcore
