#include "fit/judge.hpp"

#include <numeric>

namespace pdmcore {
namespace {

// One expert cannot outvote the rest: its log odds count up to this.
constexpr float kLoudest = 4;
// A shape with less than this share of its points in the image is not a fit of anything.
constexpr float kLeastInside = 0.4F;

// Within 0.02 of the logistic function, with no exponential.
float squash(float logit) {
  const float x = bounded(logit / 2, -3, 3);
  return 0.5F + 0.5F * x * (27 + x * x) / (27 + 9 * x * x);
}

// The logarithm keeps one wild shape from outweighing what the image says.
float oddness(const ShapeSpace& space, const Shape& shape) {
  float squares = 0;
  for (int mode = 0; mode < space.modes(); ++mode) {
    const float deviations = shape.parameters[mode] / space.deviation(mode);
    squares += deviations * deviations;
  }
  return std::log(1 + squares / static_cast<float>(space.modes() + 1));
}

float share_inside(const Shape& shape, const ImageView& image) {
  const auto inside = std::ranges::count_if(shape.points, [&](Point p) {
    return p.x > -1 && p.y > -1 && p.x < static_cast<float>(image.width) &&
           p.y < static_cast<float>(image.height);
  });
  return static_cast<float>(inside) / static_cast<float>(shape.points.size());
}

}  // namespace

Judge::Judge(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
    : experts_(tensors.group("experts"), space, needs),
      joint_(1, experts_.descriptors().size(),
             tensors.bytes("joint", {experts_.descriptors().size()})),
      joint_line_(tensors.floats("joint_line", {2})),
      weights_(tensors.floats("weights", {2, std::tuple_size_v<Cues>})),
      usual_errors_(tensors.floats("usual_errors", {space.points()}, 0, 1e3F)),
      error_weights_(tensors.floats("error_weights", {kPointCues + 1}, 0, 1e3F)) {
  static_assert(limits::kPoints * kDescriptorSize <= limits::kFeatures);
  if (experts_.descriptors().count() != space.points())
    tensors.fail("experts", "leaves out points");
  Needs::raise(needs.floats, kPointCues * space.points());
}

Judge::Cues Judge::gather_cues(Scratch& scratch, const Shape& shape) const {
  const auto opinions = experts_.consult(scratch, shape);
  float* point_cues = scratch.floats[1].data();
  float match = 0;
  float doubt = 0;
  float unrest = 0;
  for (std::size_t i = 0; i < opinions.size(); ++i) {
    const float logit = bounded(opinions[i].match, -kLoudest, kLoudest);
    const float move = bounded(length(opinions[i].move), 0, 1);
    match += logit;
    doubt += std::min(logit, 0.0F);
    unrest += move;
    *point_cues++ = usual_errors_[i];
    *point_cues++ = move;
    *point_cues++ = std::max(squash(opinions[i].covered), 0.0F);
  }
  std::int32_t sums[4];
  active_kernels().dot_bytes(joint_.from(0), joint_.rows(), joint_.size(), scratch.bytes.data(),
                             sums);
  const auto count = static_cast<float>(opinions.size());
  return {match / count,
          doubt / count,
          unrest * experts_.descriptors().scale() / count,
          static_cast<float>(sums[0]) * joint_line_[0] + joint_line_[1],
          oddness(scratch.space, shape),
          1};
}

float Judge::assess(Scratch& scratch, const Shape& shape, std::span<float> uncertainty) const {
  const Cues cues = gather_cues(scratch, shape);
  const auto chance = [&](std::size_t which) {
    return sigmoid(
        std::inner_product(cues.begin(), cues.end(), &weights_[which * cues.size()], 0.0F));
  };
  const bool inside = share_inside(shape, scratch.pyramid.image()) >= kLeastInside;
  const float confidence = inside ? chance(0) * chance(1) : 0;

  const float* point_cues = scratch.floats[1].data();
  const float scale = shape.pose.scale();
  for (float& error : uncertainty) {
    error = (1 - confidence) * blind_error();
    for (int k = 0; k < kPointCues; ++k) error += error_weights_[k] * *point_cues++;
    error *= scale;
  }
  return confidence;
}

}  // namespace pdmcore
