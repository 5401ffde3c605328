#include "parts/shortlist.hpp"

#include <algorithm>

namespace pdmcore {
namespace {

// Duplicate candidates have centres within this share of the object's size.
constexpr float kSamePlace = 0.2F;
// Duplicates also differ little in scale and rotation: as a complex factor, within this of 1.
constexpr float kSameScaleAndRotation = 0.45F;

}  // namespace

Shortlist::Shortlist(int capacity, float extent) : capacity_(capacity), extent_(extent) {
  candidates_.reserve(capacity_ + 1);
}

void Shortlist::clear(float min_score) {
  candidates_.clear();
  min_score_ = min_score;
  score_to_beat_ = min_score;
}

void Shortlist::offer(const Candidate& candidate) {
  if (!wants(candidate.score)) return;
  const Pose to_model = candidate.pose.inverse();
  const auto is_duplicate = [&](const Candidate& other) {
    if (other.score == kTryFirst) return false;
    const Pose change = to_model * other.pose;
    return !change.mirrored && length(change.shift) < kSamePlace * extent_ &&
           length({change.a - 1, change.b}) < kSameScaleAndRotation;
  };
  const auto first_worse = std::ranges::find_if(
      candidates_, [&](const Candidate& other) { return other.score < candidate.score; });
  if (std::any_of(candidates_.begin(), first_worse, is_duplicate)) return;

  const auto added = candidates_.insert(first_worse, candidate);
  candidates_.erase(std::remove_if(added + 1, candidates_.end(), is_duplicate), candidates_.end());
  if (candidates_.size() > capacity_) candidates_.pop_back();
  score_to_beat_ = candidates_.size() == capacity_ ? candidates_.back().score : min_score_;
}

}  // namespace pdmcore
