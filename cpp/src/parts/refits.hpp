// The ways in which a model can refit an object that it is following, cheapest first.
//
// A tracker makes the first refit in every frame. It tries the others while the result is in doubt.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "pdmcore/geometry.hpp"

namespace pdmcore {

struct Refit {
  enum class Start {
    kPrediction,  ///< the last shape, where its motion should have taken it
    kMirrored,    ///< the same points, as an object of the other handedness
    kMeanShape,   ///< in the pose that was found, after `change`
  };

  Start start = Start::kPrediction;
  Pose change{};
  int first_step = 0;
  /// How far it can correct its start: the points' mean move, as a share of the object's size.
  float reach = std::numeric_limits<float>::infinity();
  /// Whether it skips a network. The next refit knows far more, and replaces it if it is made.
  bool is_provisional = false;
};

/// Cheapest and likeliest first. A model with no `retries` gives the same fit from every start.
inline std::vector<Refit> list_refits(int tracking_step, bool skips_network, bool reflects,
                                      std::span<const Pose> retries) {
  /// The fine steps alone correct a move of about this share of the object's size.
  constexpr float kFineReach = 0.02F;
  /// They are left a larger one if the next refit is a network, which costs several times as much.
  constexpr float kReachBeforeNetwork = 0.04F;
  std::vector<Refit> refits;
  if (tracking_step > 0) {
    refits.push_back({.first_step = tracking_step,
                      .reach = skips_network ? kReachBeforeNetwork : kFineReach,
                      .is_provisional = skips_network});
  }
  refits.emplace_back();
  if (retries.empty()) return refits;
  refits.push_back({.start = Refit::Start::kMeanShape});
  if (reflects) refits.push_back({.start = Refit::Start::kMirrored});
  for (const Pose& change : retries) {
    refits.push_back({.start = Refit::Start::kMeanShape, .change = change});
  }
  return refits;
}

}  // namespace pdmcore
