// Finds all the objects in one image: sweeps it, fits from each candidate, and ranks the results.
#pragma once

#include "search/sweep.hpp"

namespace pdmcore {

class Finder {
 public:
  /// Only the constructor allocates.
  explicit Finder(const Search& search);

  /// Both work on the image that `search` is looking at, and give their results best first.
  std::span<const Fit> find(Search& search, const FindOptions& options);
  std::span<const Fit> confirm(Search& search, std::span<const Box> boxes,
                               const FindOptions& options);
  /// Whether the last call found more than `max_objects`, or ran out of time.
  [[nodiscard]] bool truncated() const { return truncated_; }

 private:
  void begin(const FindOptions& options);
  void fit_candidates(Search& search, const FindOptions& options);
  /// Adds the search's result in its rank, unless a better one lies on the same object.
  void keep(const Search& search);
  [[nodiscard]] std::span<const Fit> kept() const { return std::span(fits_).first(count_); }
  std::span<const Fit> finish(Search& search, const FindOptions& options);

  Sweep sweep_;
  Shortlist shortlist_;
  std::vector<Fit> fits_;
  int count_ = 0;
  bool truncated_ = false;
};

}  // namespace pdmcore
