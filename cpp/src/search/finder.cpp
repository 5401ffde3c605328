#include "search/finder.hpp"

#include <limits>
#include <utility>

#include "search/candidates.hpp"

namespace pdmcore {
namespace {

// One object more than can be given is kept, to tell that there are more.
constexpr int kMaxKept = kMaxObjects + 1;
// Under a deadline, scanning gets this share of the time that is left, and fitting the rest.
constexpr double kScanShare = 0.6;

void fit_candidate(Search& search, const Candidate& candidate) {
  search.forget();
  search.attempt(candidate.pose);
  const float confidence = search.confidence();
  if (confidence >= kSureFrom) {
    const Judge& judge = *search.model().assessor.judge;
    if (confidence < judge.polishes_below()) search.attempt(search.shape().pose);
  } else if (search.presence() >= kPromisingFrom) {
    search.retry(kCandidateRetries);
  }
}

}  // namespace

Finder::Finder(const Search& search)
    : sweep_(search.model()),
      shortlist_(kCandidatesPerObject * kMaxObjects, search.model().space.extent()),
      fits_(kMaxKept + 1, search.make_fit()) {}

std::span<const Fit> Finder::find(Search& search, const FindOptions& options) {
  check_sweep(search.model(), options.min_size);
  begin(options);
  // A caller who would take a lost fit wants guesses even where the detector sees nothing.
  const bool wants_guesses = options.min_confidence && *options.min_confidence < kLostBelow;
  sweep_.restart(search, {.rotate = options.rotate, .min_size = options.min_size});
  Deadline& deadline = search.scratch().deadline;
  while (!sweep_.finished() && !deadline.passed()) {
    shortlist_.clear(wants_guesses ? std::numeric_limits<float>::lowest() : 0);
    const Deadline whole = std::exchange(deadline, deadline.part(kScanShare));
    while (!sweep_.finished() && !deadline.missed()) sweep_.scan_next(search.scratch(), shortlist_);
    deadline = whole;
    fit_candidates(search, options);
  }
  return finish(search, options);
}

void Finder::fit_candidates(Search& search, const FindOptions& options) {
  const auto threshold = FindThreshold::from(options.min_confidence);
  const auto is_sure = [](const Fit& fit) { return fit.confidence >= kSureFrom; };
  int misses = 0;
  for (const Candidate& candidate : shortlist_.candidates()) {
    if (misses == kMaxMissesInARow || search.scratch().deadline.missed()) break;
    if (std::ranges::count_if(kept(), is_sure) > options.max_objects) break;
    const bool explained = std::ranges::any_of(kept(), [&](const Fit& fit) {
      return is_sure(fit) && same_object(fit.pose, candidate.pose, search.model().space);
    });
    if (explained) continue;
    fit_candidate(search, candidate);
    if (threshold.is_met_by(search)) keep(search);
    // The same candidates are tried whatever `min_confidence` is, so raising it only drops results.
    misses = search.presence() >= kFoundFrom ? 0 : misses + 1;
  }
}

std::span<const Fit> Finder::confirm(Search& search, std::span<const Box> boxes,
                                     const FindOptions& options) {
  begin(options);
  const auto threshold = FindThreshold::from(options.min_confidence);
  for (const Box& box : boxes) {
    if (search.scratch().deadline.missed()) break;
    search.forget();
    search.fit(box, {.rotate = options.rotate});
    if (threshold.is_met_by(search)) keep(search);
  }
  return finish(search, options);
}

void Finder::begin(const FindOptions& options) {
  check_find_limits(options.max_objects, options.min_confidence);
  count_ = 0;
  truncated_ = false;
}

void Finder::keep(const Search& search) {
  const auto on_same_object = [&](const Fit& other) {
    return same_object(other.pose, search.shape().pose, search.model().space);
  };
  for (const Fit& other : kept()) {
    if (on_same_object(other) && other.confidence >= search.confidence()) return;
  }
  // Fits are moved by swapping, so that each keeps its memory.
  for (int i = count_ - 1; i >= 0; --i) {
    if (!on_same_object(fits_[i])) continue;
    std::rotate(fits_.begin() + i, fits_.begin() + i + 1, fits_.begin() + count_);
    --count_;
  }
  search.report(fits_[count_]);
  for (int i = count_; i > 0 && fits_[i].confidence > fits_[i - 1].confidence; --i) {
    std::swap(fits_[i], fits_[i - 1]);
  }
  count_ = std::min(count_ + 1, kMaxKept);
}

std::span<const Fit> Finder::finish(Search& search, const FindOptions& options) {
  truncated_ = count_ > options.max_objects || search.scratch().deadline.missed();
  return kept().first(std::min(count_, options.max_objects));
}

}  // namespace pdmcore
