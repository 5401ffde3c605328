#include "parts/linear_judge.hpp"

#include <numeric>

namespace pdmcore {
namespace {

// One expert cannot outvote the rest: its log odds count up to this.
constexpr float kMaxLogOdds = 4;

// Within 0.02 of the logistic function, with no exponential.
float squash(float logit) {
  const float x = bounded(logit / 2, -3, 3);
  return 0.5F + 0.5F * x * (27 + x * x) / (27 + 9 * x * x);
}

}  // namespace

LinearJudge::LinearJudge(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : experts_(tensors.group("experts"), space, plan),
      joint_(1, experts_.descriptors().size(),
             tensors.bytes("joint", {experts_.descriptors().size()})),
      joint_line_(tensors.floats("joint_line", {2})),
      weights_(tensors.floats("weights", {2, kCues})),
      usual_errors_(tensors.floats("usual_errors", {space.points()}, 0, 1e3F)),
      error_weights_(tensors.floats("error_weights", {kPointCues + 1}, 0, 1e3F)),
      workspace_(plan.workspace<Workspace>()) {
  static_assert(limits::kPoints * kDescriptorSize <= limits::kFeatures);
  if (experts_.descriptors().count() != space.points()) {
    tensors.fail("experts", "leaves out points");
  }
  plan[workspace_].point_cues.resize(space.points());
}

LinearJudge::Cues LinearJudge::gather_cues(Scratch& scratch, const Shape& shape) const {
  const auto features = experts_.descriptors().features(scratch, shape);
  const auto responses = experts_.respond(scratch, features);
  const std::span<PointCues> point_cues = scratch[workspace_].point_cues;
  float matches = 0;
  float doubts = 0;
  float offsets = 0;
  for (std::size_t i = 0; i < responses.size(); ++i) {
    const float match = bounded(responses[i].match, -kMaxLogOdds, kMaxLogOdds);
    const float offset = bounded(length(responses[i].offset), 0, 1);
    matches += match;
    doubts += std::min(match, 0.0F);
    offsets += offset;
    point_cues[i] = {usual_errors_[i], offset, std::max(squash(responses[i].occluded), 0.0F)};
  }
  std::int32_t sums[4];
  active_kernels().dot_bytes(joint_.from(0), joint_.rows(), joint_.size(), features.data(), sums);
  const float joint = static_cast<float>(sums[0]) * joint_line_[0] + joint_line_[1];
  const auto count = static_cast<float>(responses.size());
  const float mean_offset = offsets * experts_.descriptors().scale() / count;
  return {.fit = {matches / count, doubts / count, mean_offset, joint,
                  log_mahalanobis(scratch.space, shape), 1},
          .points = point_cues};
}

Verdict LinearJudge::assess(Scratch& scratch, const Shape& shape,
                            const PointVerdicts& points) const {
  const Cues cues = gather_cues(scratch, shape);
  const auto chance = [&](std::size_t row) {
    const float* weights = &weights_[row * cues.fit.size()];
    return sigmoid(std::inner_product(cues.fit.begin(), cues.fit.end(), weights, 0.0F));
  };
  for (std::size_t i = 0; i < cues.points.size(); ++i) {
    const float occluded = cues.points[i].back();
    points.visibility[i] = 1 - std::min(occluded, 1.0F);
  }
  const bool inside = hide_points_outside(shape, scratch.pyramid.image(), points);
  const float confidence = inside ? chance(0) * chance(1) : 0;

  const float shared_error = (1 - confidence) * blind_error();
  const float scale = shape.pose.scale();
  for (std::size_t i = 0; i < cues.points.size(); ++i) {
    const PointCues& own = cues.points[i];
    points.uncertainty[i] =
        scale * std::inner_product(own.begin(), own.end(), error_weights_.begin(), shared_error);
  }
  // This judge has no separate presence: its objects are lost and found by their confidence.
  return {.presence = confidence, .confidence = confidence};
}

}  // namespace pdmcore
