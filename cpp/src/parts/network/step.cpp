// A network says where each point is, how surely, and whether it is in view. The shape model then
// takes the likeliest shape under that evidence, which fills in the points that are in doubt.
#include "parts/step.hpp"

#include "parts/network/crop.hpp"
#include "parts/network/evidence.hpp"
#include "parts/network/heat_maps.hpp"
#include "parts/network/layers.hpp"

namespace pdmcore {
namespace {

constexpr int kMaxCropSide = 256;
// Multiply-adds in a microsecond, with the crop and the heat maps counted in.
constexpr float kProductsPerWork = 50'000;
// A window that would move less than this, as a share of its side, is not looked at again.
// Training moves windows by about as much.
constexpr float kSettledShift = 0.07F;
// The same for its scale and rotation together, as the length of their complex difference from 1.
constexpr float kSettledChange = 0.16F;
// Heat maps are trained towards a Gaussian with this squared spread, in cells. Only what they have
// beyond it is doubt.
constexpr float kTrainedVariance = 0.72F;
// The variance of the surest point, in squared cells.
constexpr float kLeastVariance = 0.01F;
// A hidden point's evidence counts this much, as the network can often guess where it is.
constexpr float kHiddenWeight = 0.1F;
// A window of fewer pixels than this shows nothing to look at.
constexpr float kLeastWindow = 8;
// A pose smaller than this share of the window is no object: the points have all fallen together.
constexpr float kLeastPoseShare = 0.02F;
// A point that is this likely to be in view gets a close-up,
constexpr float kCloseUpFromVisibility = 0.3F;
// which serves the others that lie within this share of its side.
constexpr float kSharedReach = 0.2F;

class NetworkStep final : public Step {
 public:
  NetworkStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : side_(tensors.integer("side", kLanes, kMaxCropSide)),
        layers_(tensors, side_, Crop::kChannels),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        trust_(tensors.number("trust", kHiddenWeight, 1e3F)),
        workspace_(plan.workspace<Workspace>()),
        evidence_(plan.workspace<NetworkEvidence>()) {
    if (side_ % kLanes != 0) tensors.fail("side", "must be a multiple of 8");
    if (layers_.output_channels() != round_up(2 * space.points(), kLanes)) {
      tensors.fail("layers", "do not end with two channels for each point");
    }
    if (tensors.integer("whole_image", 0, 1) == 0) fill_ = tensors.number("fill", 0.1F, 1);
    if (!fill_ && tensors.has("close_up")) close_up_ = tensors.number("close_up", 1, 8);
    const int planes = tensors.integer("planes", 1, Pyramid::kColourPlanes);

    Workspace& work = plan[workspace_];
    if (!work.weights.empty()) tensors.fail("layers", "belong to a second network");
    work.crop = Crop(side_, planes);
    work.activations = layers_.make_activations();
    work.reader = HeatMapReader(space.points(), layers_.output_side(), layers_.output_channels());
    work.weights.resize(space.points());
    work.is_due.resize(space.points());
    plan[evidence_].landmarks.resize(space.points());
    plan.need_samples(work.crop.reach());
    plan.need_planes(planes);
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  // A tracked object takes one look, and a candidate usually two. Close-ups add about three.
  [[nodiscard]] Work cost() const override {
    const int looks = close_up_ ? 4 : std::min(iterations_, 2);
    return layers_.products() / kProductsPerWork * static_cast<Work>(looks);
  }

  void run(Scratch& scratch, Shape& shape) const override {
    Pose window = window_for(scratch, shape);
    for (int i = 0; i < iterations_; ++i) {
      if (!look(scratch, window)) return;
      if (close_up_) look_closer(scratch, window.scale() / *close_up_);
      if (scratch.deadline.missed()) return;
      arbitrate(scratch, shape);
      if (!scratch.checkpoint(shape)) return;
      const Pose next = window_for(scratch, shape);
      if (is_settled(window, next)) return;
      window = next;
    }
  }

 private:
  struct Workspace {
    Crop crop;
    Layers::Activations activations;
    HeatMapReader reader;
    std::vector<float> weights;  ///< each point's precision, per squared pixel
    std::vector<bool> is_due;    ///< the points that have yet to get a closer look
  };

  // The square to look at: the whole image, or the shape's box in its own frame, with a margin.
  [[nodiscard]] Pose window_for(const Scratch& scratch, const Shape& shape) const {
    if (!fill_) {
      const ImageView& image = scratch.pyramid.image();
      const Point size{static_cast<float>(image.width), static_cast<float>(image.height)};
      return {.a = std::max(size.x, size.y), .b = 0, .shift = (size - Point{1, 1}) * 0.5F};
    }
    const Box box = bounds(std::span(shape.local).first(shape.points.size()));
    const float side = std::max(box.size().x, box.size().y) / *fill_;
    return shape.pose * Pose{.a = side, .b = 0, .shift = box.centre()};
  }

  static bool is_settled(const Pose& window, const Pose& next) {
    const Pose change = window.inverse() * next;
    return !change.mirrored && length(change.shift) < kSettledShift &&
           length({change.a - 1, change.b}) < kSettledChange;
  }

  // What the network sees through a window. Nothing if it is too small, or time ran out first.
  std::span<const Sighting> sight(Scratch& scratch, const Pose& window) const {
    if (window.scale() < kLeastWindow) return {};
    Workspace& work = scratch[workspace_];
    work.crop.sample(scratch.pyramid, scratch.deadline, window);
    layers_.run(work.crop.map(), work.activations, scratch.deadline);
    if (scratch.deadline.passed()) return {};
    return work.reader.read(work.activations.output.data());
  }

  [[nodiscard]] NetworkEvidence::Landmark in_image(const Sighting& sighting,
                                                   const Pose& window) const {
    const float cell = 1 / static_cast<float>(layers_.output_side());
    return {.place = window.apply(sighting.place * cell),
            .spread = sighting.spread * cell * window.scale(),
            .visibility = sighting.visibility};
  }

  // Runs the network, and leaves its evidence. False if it could not.
  bool look(Scratch& scratch, const Pose& window) const {
    const auto sightings = sight(scratch, window);
    if (sightings.empty()) return false;
    NetworkEvidence& evidence = scratch[evidence_];
    evidence.search_number = scratch.search_number;
    evidence.window_side = window.scale();
    const float cell_pixels = window.scale() / static_cast<float>(layers_.output_side());
    for (std::size_t i = 0; i < sightings.size(); ++i) {
      evidence.landmarks[i] = in_image(sightings[i], window);
      const auto& [place, spread, visibility] = sightings[i];
      const float variance = std::max(spread * spread - kTrainedVariance, 0.0F) + kLeastVariance;
      const float weight = visibility * trust_ + (1 - visibility) * kHiddenWeight;
      scratch[workspace_].weights[i] = weight / (variance * cell_pixels * cell_pixels);
    }
    return true;
  }

  // Looks again at each point in view, through a smaller window that its neighbours share.
  void look_closer(Scratch& scratch, float side) const {
    auto& landmarks = scratch[evidence_].landmarks;
    std::vector<bool>& is_due = scratch[workspace_].is_due;
    for (std::size_t i = 0; i < landmarks.size(); ++i) {
      is_due[i] = landmarks[i].visibility >= kCloseUpFromVisibility;
    }
    for (std::size_t first = 0; first < landmarks.size(); ++first) {
      if (!is_due[first]) continue;
      const Pose window{.a = side, .b = 0, .shift = landmarks[first].place};
      const auto sightings = sight(scratch, window);
      for (std::size_t i = first; i < sightings.size(); ++i) {
        if (!is_due[i] || length(landmarks[i].place - window.shift) > kSharedReach * side) continue;
        is_due[i] = false;
        merge(landmarks[i], in_image(sightings[i], window));
      }
    }
  }

  // The two looks share a network and many of its errors, so each counts by its sharpness, and
  // not by the square of that.
  static void merge(NetworkEvidence::Landmark& landmark, const NetworkEvidence::Landmark& closer) {
    const float pull = closer.visibility * landmark.spread;
    if (!(pull > 0)) return;
    const float share = pull / (pull + closer.spread);
    landmark.place = landmark.place + (closer.place - landmark.place) * share;
    landmark.spread = std::lerp(landmark.spread, closer.spread, share);
  }

  void arbitrate(Scratch& scratch, Shape& shape) const {
    const NetworkEvidence& evidence = scratch[evidence_];
    const std::span<const float> weights = scratch[workspace_].weights;
    const Pose pose = likeliest_pose(scratch.space, evidence);
    if (!(pose.scale() > kLeastPoseShare * evidence.window_side) || !in_range(pose.shift) ||
        !in_range({pose.a, pose.b})) {
      return;
    }
    scratch.space.reset(shape, pose);
    scratch.solver.clear();
    const Pose back = pose.inverse();
    const Precision per_squared_unit = Precision{1, 0, 1} * (pose.scale() * pose.scale());
    for (int i = 0; i < scratch.space.points(); ++i) {
      scratch.solver.observe(i, back.apply(evidence.landmarks[i].place) - shape.local[i],
                             per_squared_unit * weights[i]);
    }
    scratch.solver.apply(shape, scratch.space.modes(), Solver::Prior::kMean);
  }

  // The similarity that takes the mean shape nearest to the points in view. It need only be close,
  // and mirrored rightly: the solver does the rest.
  static Pose likeliest_pose(const ShapeSpace& space, const NetworkEvidence& evidence) {
    const auto weight = [&](int i) {
      return std::max(evidence.landmarks[i].visibility, kHiddenWeight);
    };
    Point from;
    Point to;
    float total = 0;
    for (int i = 0; i < space.points(); ++i) {
      total += weight(i);
      from = from + (space.mean()[i] - from) * (weight(i) / total);
      to = to + (evidence.landmarks[i].place - to) * (weight(i) / total);
    }
    Point straight;
    Point mirrored;
    float norm = 0;
    for (int i = 0; i < space.points(); ++i) {
      const Point p = space.mean()[i] - from;
      const Point q = (evidence.landmarks[i].place - to) * weight(i);
      straight = straight + Point{dot(p, q), p.x * q.y - p.y * q.x};
      mirrored = mirrored + Point{p.y * q.y - p.x * q.x, -p.x * q.y - p.y * q.x};
      norm += dot(p, p) * weight(i);
    }
    const bool mirror = space.reflects() && length(mirrored) > length(straight);
    const Point linear = (mirror ? mirrored : straight) * (1 / norm);
    Pose pose{.a = linear.x, .b = linear.y, .shift = {}, .mirrored = mirror};
    pose.shift = to - pose.turn(from);
    return pose;
  }

  int side_;
  Layers layers_;
  int iterations_;
  float trust_;  ///< how much a visible point's evidence counts against the shape model
  std::optional<float> fill_;      ///< the shape's share of the window; none for the whole image
  std::optional<float> close_up_;  ///< how much a second look at each point is enlarged
  WorkspaceKey<Workspace> workspace_;
  WorkspaceKey<NetworkEvidence> evidence_;
};

}  // namespace

std::unique_ptr<Step> read_network_step(const Tensors& tensors, const ShapeSpace& space,
                                        ScratchPlan& plan) {
  return std::make_unique<NetworkStep>(tensors, space, plan);
}

}  // namespace pdmcore
