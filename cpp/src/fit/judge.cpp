#include "fit/judge.hpp"

namespace pdmcore {
namespace {

// One expert cannot outvote the rest: its log odds count up to this.
constexpr float kLoudest = 4;
// A shape with less than this share of its points in the image is not a fit of anything.
constexpr float kLeastInside = 0.4F;

// Rises from 0 to 1 like the logistic function, with no exponential.
float squash(float logit) { return 0.5F + 0.5F * logit / std::sqrt(4 + logit * logit); }

float share_inside(const Shape& shape, const ImageView& image) {
  const auto inside = std::ranges::count_if(shape.points, [&](Point p) {
    return p.x > -1 && p.y > -1 && p.x < static_cast<float>(image.width) &&
           p.y < static_cast<float>(image.height);
  });
  return static_cast<float>(inside) / static_cast<float>(shape.points.size());
}

}  // namespace

Judge::Judge(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
    : usual_errors_(tensors.floats("usual_errors", {space.points()}, 0, 1e3F)),
      error_weights_(tensors.floats("error_weights", {kPointCues + 1}, 0, 1e3F)) {
  for (const Tensors& panel : tensors.list("panels", 1, kMaxPanels)) panels_.emplace_back(panel, space, needs);
  if (panels_[0].descriptors().count() != space.points()) tensors.fail("panels.0", "leaves out points");
  weights_ = tensors.floats("weights", {static_cast<int>(panels_.size()) * kCuesPerPanel + 2});
  Needs::raise(needs.floats, kPointCues * space.points());
}

void Judge::gather_cues(Scratch& scratch, const Shape& shape, float* cues) const {
  for (const Experts& panel : panels_) {
    const auto opinions = panel.consult(scratch, shape);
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
      if (&panel != panels_.data()) continue;
      *point_cues++ = usual_errors_[i];
      *point_cues++ = move;
      *point_cues++ = squash(bounded(opinions[i].covered, -1e3F, 1e3F));
    }
    const auto count = static_cast<float>(opinions.size());
    *cues++ = match / count;
    *cues++ = doubt / count;
    *cues++ = unrest * panel.descriptors().scale() / count;
  }
  float strain = 0;
  for (int mode = 0; mode < scratch.space.modes(); ++mode) {
    const float deviations = shape.parameters[mode] / scratch.space.deviation(mode);
    strain += deviations * deviations;
  }
  *cues++ = std::sqrt(strain / static_cast<float>(std::max(scratch.space.modes(), 1)));
  *cues = 1;
}

float Judge::assess(Scratch& scratch, const Shape& shape, std::span<float> uncertainty) const {
  float cues[kMaxCues];
  gather_cues(scratch, shape, cues);
  float logit = 0;
  for (int i = 0; i < cue_count(); ++i) logit += weights_[i] * cues[i];
  const float confidence = share_inside(shape, scratch.pyramid.image()) < kLeastInside ? 0 : sigmoid(logit);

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
