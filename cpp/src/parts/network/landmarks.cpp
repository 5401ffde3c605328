#include "parts/network/landmarks.hpp"

namespace pdmcore {
namespace {

constexpr int kMaxCropSide = 256;
// A window of fewer pixels than this shows nothing to look at.
constexpr float kLeastWindow = 8;
// No point is deeper than this many windows from the object's middle.
constexpr float kMaxDepth = 10;

// A channel of a head, between its cells. `place` is in cells from the middle of the map.
float interpolated(const float* channel, const Graph::Map& map, Point place) {
  const float middle = static_cast<float>(map.side - 1) / 2;
  const float x = bounded(place.x + middle, 0, 2 * middle);
  const float y = bounded(place.y + middle, 0, 2 * middle);
  const int left = std::min(static_cast<int>(x), map.side - 2);
  const int top = std::min(static_cast<int>(y), map.side - 2);
  const auto along = [&](int row) {
    const float* first = channel + (row * map.side + left) * map.channels;
    return std::lerp(first[0], first[map.channels], x - static_cast<float>(left));
  };
  return std::lerp(along(top), along(top + 1), y - static_cast<float>(top));
}

float mean_of(const float* channel, const Graph::Map& map) {
  float sum = 0;
  for (int cell = 0; cell < map.side * map.side; ++cell) sum += channel[cell * map.channels];
  return sum / static_cast<float>(map.side * map.side);
}

}  // namespace

LandmarkNetwork::LandmarkNetwork(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : side_(tensors.integer("side", kLanes, kMaxCropSide)),
      graph_(tensors, side_, tensors.integer("planes", 1, Pyramid::kColourPlanes)),
      points_(graph_.head("points").value_or(Graph::Map{})),
      depth_(graph_.head("depth")),
      attributes_(graph_.head("attributes")),
      workspace_(plan.workspace<Workspace>()),
      findings_(plan.workspace<Findings>()) {
  const int count = space.points();
  if (side_ % kLanes != 0) tensors.fail("side", "must be a multiple of 8");
  if (points_.channels != round_up(2 * count, kLanes)) {
    tensors.fail("operations", "have no head with two channels for each point");
  }
  if (depth_) {
    if (depth_->side != points_.side || depth_->channels < count) {
      tensors.fail("operations", "have a depth that does not suit the heat maps");
    }
    plan[findings_].depth.resize(count);
  }
  if (attributes_) {
    const int most = std::min(attributes_->channels / 2, limits::kAttributes);
    plan[findings_].attributes.resize(tensors.integer("attribute_count", 1, most));
  }
  const int planes = tensors.integer("planes", 1, Pyramid::kColourPlanes);

  Workspace& work = plan[workspace_];
  work.pass.crop = Crop(side_, planes);
  work.pass.activations = graph_.make_activations();
  work.reader = HeatMapReader(count, points_.side, points_.channels);
  plan.need_samples(work.pass.crop.reach());
  plan.need_planes(planes);
}

std::span<const Peak> LandmarkNetwork::run(Scratch& scratch, const Pose& window) const {
  if (window.scale() < kLeastWindow) return {};
  Workspace& work = scratch[workspace_];
  if (!work.pass.run(graph_, scratch, window)) return {};
  return work.reader.read(work.pass.activations.of(points_));
}

NetworkEvidence::Landmark LandmarkNetwork::in_image(const Peak& peak, const Pose& window) const {
  return {.place = window.apply(peak.place * cell()),
          .spread = peak.spread * cell() * window.scale(),
          .visibility = peak.visibility};
}

void LandmarkNetwork::read_heads(Scratch& scratch, const Pose& window,
                                 std::span<const Peak> peaks) const {
  const Graph::Activations& activations = scratch[workspace_].pass.activations;
  Findings& findings = scratch[findings_];
  if (depth_) {
    float mean = 0;
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      const float windows = interpolated(activations.of(*depth_) + i, *depth_, peaks[i].place);
      findings.depth[i] = bounded(windows, -kMaxDepth, kMaxDepth) * window.scale();
      mean += findings.depth[i] / static_cast<float>(peaks.size());
    }
    for (float& depth : findings.depth) depth -= mean;
  }
  if (attributes_) {
    const float* first = activations.of(*attributes_) + (window.mirrored ? 1 : 0);
    for (std::size_t i = 0; i < findings.attributes.size(); ++i) {
      findings.attributes[i] = mean_of(first + 2 * i, *attributes_);
    }
  }
}

}  // namespace pdmcore
