#include "pdmcore/fitter.hpp"

#include "search/finder.hpp"

namespace pdmcore {

struct Fitter::State {
  explicit State(const Model& model) : search(model), finder(search), fit(search.make_fit()) {}

  const Fit& finish(const FitOptions& options) {
    search.report(fit);
    if (!options.history.empty()) fit.history_length = search.replay(options.history);
    return fit;
  }

  Search search;
  Finder finder;
  Fit fit;
};

Fitter::Fitter(const Model& model) : state_(std::make_unique<State>(model)) {}
Fitter::Fitter(Fitter&&) noexcept = default;
Fitter& Fitter::operator=(Fitter&&) noexcept = default;
Fitter::~Fitter() = default;

const Fit& Fitter::fit(const ImageView& image, const Box& box, const FitOptions& options) {
  state_->search.begin(image, options);
  state_->search.fit(box, options);
  return state_->finish(options);
}

const Fit& Fitter::fit(const ImageView& image, std::span<const Point> start,
                       const FitOptions& options) {
  state_->search.begin(image, options);
  state_->search.fit(start);
  return state_->finish(options);
}

std::span<const Fit> Fitter::find(const ImageView& image, const FindOptions& options) {
  state_->search.begin(image, {.deadline = options.deadline, .step_times = options.step_times});
  return state_->finder.find(state_->search, options);
}

std::span<const Fit> Fitter::confirm(const ImageView& image, std::span<const Box> boxes,
                                     const FindOptions& options) {
  state_->search.begin(image, {.deadline = options.deadline, .step_times = options.step_times});
  return state_->finder.confirm(state_->search, boxes, options);
}

bool Fitter::truncated() const { return state_->finder.truncated(); }

}  // namespace pdmcore
