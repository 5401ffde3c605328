// A model's ladder of efforts: the ways in which it can refit an object that it is following.
//
// A tracker always makes the first, and climbs on while the result is in doubt.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "pdmcore/geometry.hpp"

namespace pdmcore {

struct Effort {
  enum class Start {
    kPrediction,  ///< the last shape, where its motion should have taken it
    kTurnedOver,  ///< the same points, as an object of the other handedness
    kMeanShape,   ///< in the pose that was found, after `change`
  };

  Start start = Start::kPrediction;
  Pose change{};
  int first_step = 0;
  /// How far it can correct its start: the points' mean move, as a share of the object's size.
  float reach = std::numeric_limits<float>::infinity();
};

/// Cheapest and likeliest first. A model with no `retries` gives the same fit from every start.
inline std::vector<Effort> ladder_of(int tracking_step, bool reflects,
                                     std::span<const Pose> retries) {
  constexpr float kFineReach = 0.02F;
  std::vector<Effort> ladder;
  if (tracking_step > 0) ladder.push_back({.first_step = tracking_step, .reach = kFineReach});
  ladder.emplace_back();
  if (retries.empty()) return ladder;
  ladder.push_back({.start = Effort::Start::kMeanShape});
  if (reflects) ladder.push_back({.start = Effort::Start::kTurnedOver});
  for (const Pose& change : retries) {
    ladder.push_back({.start = Effort::Start::kMeanShape, .change = change});
  }
  return ladder;
}

}  // namespace pdmcore
