#include "search/finder.hpp"

#include <limits>

#include "search/candidates.hpp"

namespace pdmcore {
namespace {

// One object more than can be given is kept, to tell that there are more.
constexpr int kMaxKept = kMaxObjects + 1;

void fit_candidate(Search& search, const Candidate& candidate) {
  search.forget();
  search.attempt(candidate.pose);
  const float confidence = search.confidence();
  if (confidence >= kSureFrom) {
    if (confidence < search.model().judge->polishes_below()) search.attempt(search.shape().pose);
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
  shortlist_.clear(wants_guesses ? std::numeric_limits<float>::lowest() : 0);
  sweep_.restart(search, {.rotate = options.rotate, .min_size = options.min_size});
  while (!sweep_.finished()) sweep_.scan_next(search.scratch(), shortlist_);

  const auto threshold = FindThreshold::from(options.min_confidence);
  const auto is_sure = [](const Fit& fit) { return fit.confidence >= kSureFrom; };
  int misses = 0;
  for (const Candidate& candidate : shortlist_.candidates()) {
    if (misses == kMaxMissesInARow) break;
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
  return finish(options);
}

std::span<const Fit> Finder::confirm(Search& search, std::span<const Box> boxes,
                                     const FindOptions& options) {
  begin(options);
  const auto threshold = FindThreshold::from(options.min_confidence);
  for (const Box& box : boxes) {
    search.forget();
    search.fit(box, {.rotate = options.rotate});
    if (threshold.is_met_by(search)) keep(search);
  }
  return finish(options);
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

std::span<const Fit> Finder::finish(const FindOptions& options) {
  truncated_ = count_ > options.max_objects;
  return kept().first(std::min(count_, options.max_objects));
}

}  // namespace pdmcore
