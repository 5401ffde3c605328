#include "parts/presence.hpp"

#include <numeric>

namespace pdmcore {
namespace {

// One expert cannot outvote the rest: its log odds count up to this.
constexpr float kMaxLogOdds = 4;
constexpr int kOwnCues = std::tuple_size_v<Presence::Cues>;

}  // namespace

Presence::Presence(const Tensors& tensors, ScratchPlan& plan, const Experts& experts)
    : experts_(&experts),
      findings_(plan.workspace<Findings>()),
      weights_(1, experts.descriptors().size(),
               tensors.bytes("weights", {experts.descriptors().size()})),
      gain_(tensors.number("gain", 0, limits::kMagnitude)),
      cue_weights_(tensors.floats("cue_weights", {kOwnCues + plan[findings_].cues.rows()})),
      bias_(tensors.number("bias", -limits::kMagnitude, limits::kMagnitude)) {}

Presence::Cues Presence::cues(const Experts& experts, Scratch& scratch, const Shape& shape) {
  const std::span<const Response> responses = experts.last_responses(scratch);
  float matches = 0;
  for (const Response& response : responses) {
    matches += bounded(response.match, -kMaxLogOdds, kMaxLogOdds);
  }
  return {matches / static_cast<float>(responses.size()), log_mahalanobis(scratch.space, shape)};
}

float Presence::chance(Scratch& scratch, const Shape& shape) const {
  std::array<std::int32_t, 4> sums{};  // The kernel writes whole groups of four rows.
  active_kernels().dot_bytes(weights_.from(0), weights_.rows(), weights_.size(),
                             experts_->descriptors().last_features(scratch).data(), sums.data());
  const Cues values = cues(*experts_, scratch, shape);
  const std::vector<float>& of_steps = scratch[findings_].mean_cues;
  float log_odds = gain_ * static_cast<float>(sums[0]) + bias_;
  log_odds = std::inner_product(values.begin(), values.end(), cue_weights_.begin(), log_odds);
  return sigmoid(std::inner_product(cue_weights_.begin() + kOwnCues, cue_weights_.end(),
                                    of_steps.begin(), log_odds));
}

}  // namespace pdmcore
