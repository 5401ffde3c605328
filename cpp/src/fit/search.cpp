#include "fit/search.hpp"

namespace pdmcore {
namespace {

// A start's points are taken to be right to about this, in model units, when pins disagree.
constexpr float kStartSlack = 0.15F;
// Of several orientations, one this confident ends the trial. A mirrored fit can look fairly good.
constexpr float kCertainFrom = 0.98F;
// Confidence is calibrated on single searches. The best of many that all left doubt is partly luck,
// so its odds are divided by this, about the number of them that differ.
constexpr float kLuckOfMany = 3;

}  // namespace

Search::Search(const Model& model)
    : model_(model), scratch_(model_.data().space, model_.data().needs), start_(scratch_.spare) {
  trial_ = {start_, start_, std::vector<float>(start_.points.size())};
  best_ = trial_;
}

Fit Search::make_fit() const {
  Fit fit;
  fit.points = start_.points;
  fit.uncertainty.resize(fit.points.size());
  fit.parameters.resize(model().space.modes());
  return fit;
}

void Search::begin(const ImageView& image, const FitOptions& options) {
  scratch_.deadline.start(options.deadline);
  scratch_.look_at(image);
  for (const Pin& pin : options.pinned) {
    require(pin.index >= 0 && pin.index < model().space.points(),
            "a pinned point's index is not one of the model's points");
    require(in_range(pin.position), "a pinned point is NaN, infinite or beyond 1e7 pixels");
  }
  scratch_.pins = options.pinned;
  step_times_ = options.step_times;
  std::ranges::fill(step_times_, Seconds{});
  if (!step_times_.empty()) lap_start_ = Clock::now();
  forget();
}

void Search::forget() {
  has_best_ = false;
  best_.confidence = -1;
}

void Search::lap(std::size_t step) {
  if (step >= step_times_.size()) return;
  const Clock::time_point now = Clock::now();
  step_times_[step] += now - lap_start_;
  lap_start_ = now;
}

void Search::run(Shape& shape, int first_step) {
  scratch_.field.clear();
  scratch_.has_appearance = false;
  scratch_.obey_pins(shape, kStartSlack);
  scratch_.record(shape);
  const auto& steps = model().steps;
  for (std::size_t step = first_step; step < steps.size() && !scratch_.deadline.passed(); ++step) {
    steps[step]->run(scratch_, shape);
    lap(step);
  }
}

void Search::attempt(const Shape& start, int first_step, float share) {
  if (has_best_ && scratch_.deadline.passed()) return;
  trial_.start = start;
  trial_.shape = start;
  run(trial_.shape, first_step);
  if (!scratch_.deadline.missed()) {
    trial_.confidence = model().judge.assess(scratch_, trial_.shape, trial_.uncertainty);
    lap(model().steps.size());
  }
  if (scratch_.deadline.missed()) trial_.confidence = -1;
  if (!has_best_ || trial_.confidence > share * best_.confidence) std::swap(trial_, best_);
  has_best_ = true;
}

void Search::attempt(const Pose& start) {
  if (has_best_ && scratch_.deadline.missed()) return;
  model().space.reset(start_, start);
  attempt(start_);
}

void Search::retry(int most) {
  const Pose start = best_.start.pose;
  if (most > 0 && confidence() < kSureFrom) attempt(best_.shape.pose);
  for (const Pose& change : model().retries) {
    if (--most <= 0 || confidence() >= kSureFrom) return;
    attempt(start * change);
  }
}

void Search::exhaust_retries() {
  retry(1 + static_cast<int>(model().retries.size()));
  float& chance = best_.confidence;
  if (chance > 0 && chance < kSureFrom) chance /= chance + kLuckOfMany * (1 - chance);
}

void Search::fit(const Box& box, const FitOptions& options) {
  const auto from = [&](const Pose& orientation) {
    if (confidence() < kCertainFrom) attempt(model().space.pose_in(box, orientation));
  };
  if (options.angle) {
    require(std::isfinite(*options.angle), "the angle is NaN or infinite");
    from(turned(*options.angle));
    if (model().space.reflects()) from(turned(*options.angle, true));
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
  step_times_ = {};
  scratch_.history = history;
  if (best_.confidence >= 0) {
    trial_.shape = best_.start;
    run(trial_.shape, 0);
  } else {  // cut short: all that is known is where it began and ended
    scratch_.record(best_.start);
    scratch_.record(best_.shape);
  }
  const std::size_t written = history.size() - scratch_.history.size();
  scratch_.history = {};
  scratch_.deadline = deadline;
  return static_cast<int>(written / start_.points.size());
}

void Search::report(Fit& fit) const {
  fit.points = best_.shape.points;
  fit.pose = best_.shape.pose;
  std::copy_n(best_.shape.parameters.begin(), fit.parameters.size(), fit.parameters.begin());
  fit.uncertainty = best_.uncertainty;
  if (best_.confidence < 0) {
    std::ranges::fill(fit.uncertainty, model().judge.blind_error() * fit.pose.scale());
  }
  for (const Pin& pin : scratch_.pins) {
    fit.points[pin.index] = pin.position;
    fit.uncertainty[pin.index] = 0;
  }
  fit.confidence = std::max(best_.confidence, 0.0F);
  fit.status = fit.confidence < kLostBelow ? Status::kLost : Status::kOk;
  if (scratch_.deadline.missed()) fit.status = Status::kDeadline;
  fit.history_length = 0;
}

}  // namespace pdmcore
