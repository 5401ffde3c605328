#include "parts/network/judge.hpp"

#include <numeric>

namespace pdmcore {
namespace {

constexpr int kCues = NetworkJudge::kCueNames.size();
// Doubts and errors are kept within these shares of the shape's size.
constexpr float kLeastDoubt = 1e-4F;
constexpr float kMostDoubt = 1;
// In pixels, so that a shape whose points coincide can be divided by.
constexpr float kLeastSize = 1e-6F;
// A hidden point counts this much towards the cues, so that they exist when nothing is in view.
constexpr float kLeastWeight = 0.05F;
// The error of a fit that there was no time to judge, as a share of the shape's size.
constexpr float kBlindErrorShare = 0.1F;

}  // namespace

NetworkJudge::NetworkJudge(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : weights_(tensors.floats("weights", {2, kCues})),
      error_gain_(tensors.number("error_gain", 0, limits::kMagnitude)),
      error_power_(tensors.number("error_power", 0, 4)),
      blind_error_(kBlindErrorShare * space.extent()),
      evidence_(plan.workspace<NetworkEvidence>()),
      findings_(plan.workspace<Findings>()) {
  if (plan[evidence_].landmarks.empty()) tensors.fail("weights", "have no network to judge");
}

Verdict NetworkJudge::assess(Scratch& scratch, const Shape& shape,
                             const PointVerdicts& points) const {
  const Point sides = bounds(shape.points).size();
  const float size = std::max({sides.x, sides.y, kLeastSize});
  if (scratch[findings_].search_number != scratch.search_number) {
    // The network has not run on this shape, so there is no evidence for it.
    std::ranges::fill(points.uncertainty, kBlindErrorShare * size);
    std::ranges::fill(points.visibility, 0.0F);
    return {};
  }
  const auto& landmarks = scratch[evidence_].landmarks;
  std::ranges::transform(landmarks, points.visibility.begin(),
                         &NetworkEvidence::Landmark::visibility);
  const bool is_in_image = hide_points_outside(shape, scratch.pyramid.image(), points);
  float total_weight = 0;
  float total_doubt = 0;
  float worst_doubt = 0;
  float total_visibility = 0;
  for (std::size_t i = 0; i < landmarks.size(); ++i) {
    const NetworkEvidence::Landmark& landmark = landmarks[i];
    // Pins move the shape away from what the network says, and that is no cause for doubt.
    const float apart = scratch.pins.empty() ? length(shape.points[i] - landmark.place) : 0;
    const float doubt = bounded(length({landmark.spread, apart}) / size, kLeastDoubt, kMostDoubt);
    const float error = std::min(error_gain_ * std::pow(doubt, error_power_), kMostDoubt);
    points.uncertainty[i] = error * size;
    const float weight = std::max(points.visibility[i], kLeastWeight);
    total_weight += weight;
    total_doubt += weight * doubt;
    worst_doubt = std::max(worst_doubt, weight * doubt);
    total_visibility += points.visibility[i];
  }
  const std::array<float, kCues> cues{std::log(total_doubt / total_weight), std::log(worst_doubt),
                                      total_visibility / static_cast<float>(landmarks.size()), 1};
  const auto chance = [&](int row) {
    return sigmoid(std::inner_product(cues.begin(), cues.end(), &weights_[row * kCues], 0.0F));
  };
  const float presence = is_in_image ? chance(0) : 0;
  return {.presence = presence, .confidence = presence * chance(1)};
}

}  // namespace pdmcore
