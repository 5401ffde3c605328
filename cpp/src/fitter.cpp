#include "pdmcore/fitter.hpp"

#include "track/sweep.hpp"

namespace pdmcore {
namespace {

// The search gives up after this many candidates in a row that prove to be nothing.
constexpr int kPatience = 12;

}  // namespace

struct Fitter::State {
  explicit State(const Model& model)
      : search(model),
        fits(kMaxObjects + 1, search.make_fit()),
        shortlist(4 * kMaxObjects, model.data().space.extent()) {}

  const Fit& finish(const FitOptions& options) {
    search.report(fits[0]);
    if (!options.history.empty()) fits[0].history_length = search.replay(options.history);
    return fits[0];
  }

  void begin_finding(const ImageView& image, const FindOptions& options) {
    require(options.max_objects >= 1 && options.max_objects <= kMaxObjects,
            "max_objects must be from 1 to 64");
    search.begin(image, {});
    found = 0;
  }

  // Adds the search's result to the finds, in order, unless a better one lies on the same object.
  void keep() {
    const auto same = [&](const Fit& other) {
      return same_object(other.pose, search.shape().pose, search.model().space);
    };
    for (int i = found - 1; i >= 0; --i) {
      if (same(fits[i]) && fits[i].confidence >= search.confidence()) return;
    }
    for (int i = found - 1; i >= 0; --i) {
      if (!same(fits[i])) continue;
      std::rotate(fits.begin() + i, fits.begin() + i + 1, fits.begin() + found);
      --found;
    }
    search.report(fits[found]);
    for (int i = found; i > 0 && fits[i].confidence > fits[i - 1].confidence; --i) {
      std::swap(fits[i], fits[i - 1]);
    }
    found = std::min(found + 1, kMaxObjects);
  }

  [[nodiscard]] std::span<const Fit> finds(int most) const {
    return std::span(fits).first(std::min(found, most));
  }

  Search search;
  std::vector<Fit> fits;
  int found = 0;
  Shortlist shortlist;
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
  State& state = *state_;
  check_search(state.search.model(), options.min_size);
  state.begin_finding(image, options);
  sweep(state.search, {options.rotate, options.min_size}, state.shortlist);
  int misses = 0;
  for (const Candidate& candidate : state.shortlist.candidates()) {
    const auto sure = [](const Fit& fit) { return fit.confidence >= kSureFrom; };
    const auto finds = state.finds(kMaxObjects);
    if (std::ranges::count_if(finds, sure) >= options.max_objects) break;
    const bool explained = std::ranges::any_of(finds, [&](const Fit& fit) {
      return sure(fit) && same_object(fit.pose, candidate.pose, state.search.model().space);
    });
    if (explained) continue;
    if (pdmcore::confirm(state.search, candidate)) {
      state.keep();
      misses = 0;
    } else if (++misses == kPatience) {
      break;
    }
  }
  return state.finds(options.max_objects);
}

std::span<const Fit> Fitter::confirm(const ImageView& image, std::span<const Box> boxes,
                                     const FindOptions& options) {
  State& state = *state_;
  state.begin_finding(image, options);
  for (const Box& box : boxes) {
    state.search.forget();
    state.search.fit(box, {.rotate = options.rotate});
    if (state.search.confidence() >= kFoundFrom) state.keep();
  }
  return state.finds(options.max_objects);
}

}  // namespace pdmcore
