#include "track/multiscale_sweep.hpp"

namespace pdmcore {
namespace {

// Enough for the smallest step between sizes, from the largest image down to a pixel.
constexpr int kMaxSizes = 68;
// A size's share of the work is proportional to this power of the size.
// The cost of its sweep is proportional to the power −2, so large sizes come round more often.
constexpr float kSharePower = -0.5F;
// A size within this factor of the one last seen counts as similar to it.
constexpr float kSimilarSize = 1.5F;
// A size that is similar to the one last seen gets this many times its usual share of the work.
constexpr float kSimilarSizeShare = 4;

}  // namespace

MultiscaleSweep::MultiscaleSweep(Search& search, const SweepOptions& options)
    : search_(&search), options_(options) {
  for (int i = 0; i < kMaxSizes; ++i) sizes_.push_back({.sweep = Sweep(search.model())});
}

void MultiscaleSweep::restart() {
  for (count_ = 0; count_ < sizes_.size(); ++count_) {
    Size& size = sizes_[count_];
    options_.only_size = static_cast<int>(count_);
    size.sweep.restart(*search_, options_);
    if (size.sweep.is_too_small()) break;
    size.pixels = size.sweep.size();
    size.virtual_time = 0;
    size.is_swept = size.sweep.finished();
  }
}

void MultiscaleSweep::begin_round() {
  // As in fair queueing, a restarted sweep gets no credit for the time in which it was idle.
  double now = 0;
  bool any = false;
  for (const Size& size : sizes()) {
    if (size.sweep.finished()) continue;
    now = any ? std::min(now, size.virtual_time) : size.virtual_time;
    any = true;
  }
  for (std::size_t i = 0; i < count_; ++i) {
    if (!sizes_[i].sweep.finished()) continue;
    options_.only_size = static_cast<int>(i);
    sizes_[i].sweep.restart(*search_, options_);
    sizes_[i].virtual_time = any ? std::max(sizes_[i].virtual_time, now) : 0;
  }
}

bool MultiscaleSweep::has_more() const {
  const auto is_left = [](const Size& size) { return !size.sweep.finished(); };
  return std::ranges::any_of(std::span(sizes_).first(count_), is_left);
}

Work MultiscaleSweep::scan(Shortlist& shortlist) {
  Size& next = *std::ranges::min_element(sizes(), {}, [](const Size& size) {
    return size.sweep.finished() ? INFINITY : size.virtual_time;
  });
  const Work work = next.sweep.next_cost();
  if (!next.sweep.scan_next(search_->scratch(), shortlist)) return 0;
  const bool is_expected =
      next.pixels < kSimilarSize * expected_size_ && expected_size_ < kSimilarSize * next.pixels;
  next.virtual_time +=
      work / (std::pow(next.pixels, kSharePower) * (is_expected ? kSimilarSizeShare : 1));
  if (next.sweep.finished()) next.is_swept = true;
  return work;
}

bool MultiscaleSweep::ends_pass() {
  if (!std::ranges::all_of(sizes(), &Size::is_swept)) return false;
  for (Size& size : sizes()) size.is_swept = size.sweep.is_empty();
  return true;
}

void MultiscaleSweep::limit_block_side(int side) {
  for (Size& size : sizes_) size.sweep.limit_block_side(side);
}

}  // namespace pdmcore
