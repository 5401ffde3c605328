#include "track/survey.hpp"

namespace pdmcore {
namespace {

// Enough for the smallest step between sizes, from the largest image down to a pixel.
constexpr int kMostSizes = 68;
// A size's share of the work goes as this power of it. Its sweep's cost goes as the power −2.
constexpr float kSharePower = -0.5F;
// Sizes within this factor of the one last seen get this many times their usual share.
constexpr float kLikeSize = 1.5F;
constexpr float kLikeShare = 4;

}  // namespace

Survey::Survey(Search& search, const SweepOptions& options) : search_(&search), options_(options) {
  for (int i = 0; i < kMostSizes; ++i) sizes_.push_back({.sweep = Sweep(search.model())});
}

void Survey::restart() {
  for (count_ = 0; count_ < sizes_.size(); ++count_) {
    Size& size = sizes_[count_];
    options_.only_size = static_cast<int>(count_);
    size.sweep.restart(*search_, options_);
    if (size.sweep.is_too_small()) break;
    size.pixels = size.sweep.size();
    size.turn = 0;
    size.is_swept = size.sweep.finished();
  }
}

void Survey::begin_round() {
  // A size that had to wait has no claim to more than the others get from now on.
  double now = 0;
  bool any = false;
  for (const Size& size : sizes()) {
    if (size.sweep.finished()) continue;
    now = any ? std::min(now, size.turn) : size.turn;
    any = true;
  }
  for (std::size_t i = 0; i < count_; ++i) {
    if (!sizes_[i].sweep.finished()) continue;
    options_.only_size = static_cast<int>(i);
    sizes_[i].sweep.restart(*search_, options_);
    sizes_[i].turn = any ? std::max(sizes_[i].turn, now) : 0;
  }
}

bool Survey::has_more() const {
  const auto is_left = [](const Size& size) { return !size.sweep.finished(); };
  return std::ranges::any_of(std::span(sizes_).first(count_), is_left);
}

Work Survey::scan(Shortlist& shortlist) {
  Size& next = *std::ranges::min_element(
      sizes(), {}, [](const Size& size) { return size.sweep.finished() ? INFINITY : size.turn; });
  const Work work = next.sweep.next_cost();
  if (!next.sweep.scan_next(search_->scratch(), shortlist)) return 0;
  const bool is_expected =
      next.pixels < kLikeSize * expected_size_ && expected_size_ < kLikeSize * next.pixels;
  next.turn += work / (std::pow(next.pixels, kSharePower) * (is_expected ? kLikeShare : 1));
  if (next.sweep.finished()) next.is_swept = true;
  return work;
}

bool Survey::ends_pass() {
  if (!std::ranges::all_of(sizes(), &Size::is_swept)) return false;
  for (Size& size : sizes()) size.is_swept = size.sweep.is_empty();
  return true;
}

void Survey::limit_block_side(int side) {
  for (Size& size : sizes_) size.sweep.limit_block_side(side);
}

}  // namespace pdmcore
