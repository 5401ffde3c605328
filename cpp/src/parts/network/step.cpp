// A network says where each point is, how surely, and whether it is in view. The shape model then
// takes the likeliest shape under that evidence, which fills in the points that are in doubt.
//
// The network reaches far, but is coarse. So local experts then measure each point more exactly,
// and the shape is solved again for both kinds of evidence, each weighed by its precision.
#include "parts/step.hpp"

#include <numeric>

#include "parts/network/landmarks.hpp"
#include "parts/refinement.hpp"

namespace pdmcore {
namespace {

// Multiply-adds in a microsecond, with the crop and the heat maps counted in.
constexpr float kProductsPerWork = 75'000;
constexpr Work kWorkPerRefinement = 20;
constexpr int kMaxRefinements = 8;
// The network is not run again on a window that would move less than this share of its side.
// Training moves windows by about as much.
constexpr float kSettledShift = 0.07F;
// A window has settled in scale and rotation if their change, as a complex factor, is this near 1.
constexpr float kSettledChange = 0.16F;
// Heat maps are trained towards a Gaussian with this variance, in squared cells.
// Only the variance beyond it is uncertainty.
constexpr float kTrainedVariance = 0.72F;
// A hidden point's evidence counts this much, as the network can often guess where it is.
constexpr float kHiddenWeight = 0.1F;
// A pose smaller than this share of the window is no object: the points have all fallen together.
constexpr float kLeastPoseShare = 0.02F;
// A point that is this likely to be in view gets a close-up.
constexpr float kCloseUpFromVisibility = 0.3F;
// A close-up also serves the other points within this share of its side.
constexpr float kSharedReach = 0.2F;

// The cues are kept within these, so that their logarithms are finite.
constexpr float kLeastCueLength = 1e-4F;
constexpr float kMostCueOdds = 1e3F;

class NetworkStep final : public Step {
  using enum NetworkEvidence::Cue;

 public:
  NetworkStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : network_(tensors, space, plan),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        trust_(tensors.number("trust", kHiddenWeight, 1e3F)),
        least_variance_(tensors.number("least_variance", 1e-3F, 1e3F)),
        slack_(tensors.number("slack", 0, 1)),
        workspace_(plan.workspace<Workspace>()),
        evidence_(plan.workspace<NetworkEvidence>()),
        findings_(plan.workspace<Findings>()) {
    if (tensors.integer("whole_image", 0, 1) == 0) fill_ = tensors.number("fill", 0.1F, 1);
    if (!fill_ && tensors.has("close_up")) close_up_ = tensors.number("close_up", 1, 8);
    for (const Tensors& level : tensors.list("refinements", 0, kMaxRefinements)) {
      refinements_.emplace_back(level, space, plan);
    }
    plan[workspace_].measurements.resize(space.points());
    plan[workspace_].is_due.resize(space.points());
    plan[evidence_].landmarks.resize(space.points());
    plan[findings_].cues = Matrix(kCueCount, space.points());
    plan[findings_].mean_cues.resize(kCueCount);
  }

  [[nodiscard]] int max_iterations() const override {
    return iterations_ + static_cast<int>(refinements_.size());
  }

  // Close-ups add about three forward passes to each.
  [[nodiscard]] Work cost(int iterations) const override {
    const auto refinements = static_cast<int>(refinements_.size());
    const int passes = std::max(iterations - refinements, 0) * (close_up_ ? 4 : 1);
    return network_.products() / kProductsPerWork * static_cast<Work>(passes) +
           kWorkPerRefinement * static_cast<Work>(refinements);
  }

  void run(Scratch& scratch, Shape& shape) const override {
    Progress& progress = begin_or_resume(scratch);
    if (!progress.is_located) progress.is_located = locate(scratch, shape);
    if (!progress.is_located) return;
    for (; progress.refinements < refinements_.size(); ++progress.refinements) {
      if (scratch.deadline.passed()) return;
      if (!refine(refinements_[progress.refinements], scratch, shape)) return;
    }
    write_cues(scratch, shape);
  }

 private:
  // How far one search has come.
  struct Progress {
    std::uint64_t search_number = 0;
    bool awaits_close_ups = false;
    bool is_located = false;
    std::size_t refinements = 0;
  };

  struct Workspace {
    std::vector<Measurement> measurements;  ///< in the image
    std::vector<bool> is_due;               ///< the points that have yet to get a close-up
    Progress progress;
  };

  // Begins a new search, or moves the evidence of an unfinished one along with its object.
  Progress& begin_or_resume(Scratch& scratch) const {
    Workspace& work = scratch[workspace_];
    if (work.progress.search_number != scratch.search_number) {
      work.progress = {.search_number = scratch.search_number};
      network_.drop_pass(scratch);
    } else {
      for (Measurement& one : work.measurements) move_point(one.place, scratch.drift);
      for (auto& landmark : scratch[evidence_].landmarks) move_point(landmark.place, scratch.drift);
    }
    return work.progress;
  }

  // Runs the network until its window stays in place. False if it could not run, or not finish.
  bool locate(Scratch& scratch, Shape& shape) const {
    Progress& progress = scratch[workspace_].progress;
    Pose window = window_for(scratch, shape);
    while (scratch.iteration < iterations_ && !scratch.deadline.missed()) {
      if (!progress.awaits_close_ups && !run_network(scratch, window)) {
        return scratch.iteration > 0 && !scratch.deadline.missed();
      }
      progress.awaits_close_ups = close_up_ && !run_close_ups(scratch, window.scale() / *close_up_);
      if (progress.awaits_close_ups) return false;
      if (reset_pose(scratch, shape)) fit_shape_model(scratch, shape);
      const Pose next = window_for(scratch, shape);
      scratch.checkpoint_points(shape);
      if (is_settled(window, next)) return true;
      window = next;
    }
    return scratch.iteration == iterations_;
  }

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

  // Leaves the network's evidence. False if it could not run.
  bool run_network(Scratch& scratch, const Pose& window) const {
    const auto peaks = network_.run(scratch, window);
    if (peaks.empty()) return false;
    network_.read_heads(scratch, window, peaks);
    NetworkEvidence& evidence = scratch[evidence_];
    evidence.window_side = window.scale();
    const float cell_pixels = window.scale() * network_.cell();
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      evidence.landmarks[i] = network_.in_image(peaks[i], window);
      const auto& [place, spread, visibility] = peaks[i];
      const float variance = std::max(spread * spread - kTrainedVariance, 0.0F) + least_variance_;
      const float weight = visibility * trust_ + (1 - visibility) * kHiddenWeight;
      const float precision = weight / (variance * cell_pixels * cell_pixels);
      scratch[workspace_].measurements[i] = {evidence.landmarks[i].place,
                                             {precision, 0, precision}};
      scratch[workspace_].is_due[i] = visibility >= kCloseUpFromVisibility;
    }
    return true;
  }

  // Runs again on each point in view, through a smaller window that its neighbours share.
  // False if time ran out.
  bool run_close_ups(Scratch& scratch, float side) const {
    auto& landmarks = scratch[evidence_].landmarks;
    std::vector<bool>& is_due = scratch[workspace_].is_due;
    for (std::size_t first = 0; first < landmarks.size(); ++first) {
      if (!is_due[first]) continue;
      const Pose window{.a = side, .b = 0, .shift = landmarks[first].place};
      const auto peaks = network_.run(scratch, window);
      if (peaks.empty() && scratch.deadline.missed()) return false;
      for (std::size_t i = first; i < peaks.size(); ++i) {
        if (!is_due[i] || length(landmarks[i].place - window.shift) > kSharedReach * side) continue;
        is_due[i] = false;
        merge(landmarks[i], network_.in_image(peaks[i], window));
        scratch[workspace_].measurements[i].place = landmarks[i].place;
      }
    }
    return true;
  }

  // The two passes share a network and many of its errors, so each counts by its sharpness, and
  // not by the square of that.
  static void merge(NetworkEvidence::Landmark& landmark, const NetworkEvidence::Landmark& closer) {
    const float pull = closer.visibility * landmark.spread;
    if (!(pull > 0)) return;
    const float share = pull / (pull + closer.spread);
    landmark.place = landmark.place + (closer.place - landmark.place) * share;
    landmark.spread = std::lerp(landmark.spread, closer.spread, share);
  }

  // Puts the mean shape on the network's points. False if they have no pose.
  bool reset_pose(Scratch& scratch, Shape& shape) const {
    const NetworkEvidence& evidence = scratch[evidence_];
    const Pose pose = likeliest_pose(scratch.space, evidence);
    const bool is_usable = pose.scale() > kLeastPoseShare * evidence.window_side &&
                           in_range(pose.shift) && in_range({pose.a, pose.b});
    if (is_usable) {
      scratch.space.reset(shape, pose);
    } else {
      scratch.obey_pins(shape);
    }
    return is_usable;
  }

  // One solve for all the measurements. Each point then leaves the model as far as its own allows.
  void fit_shape_model(Scratch& scratch, Shape& shape) const {
    const std::span<const Measurement> measurements = scratch[workspace_].measurements;
    scratch.solver.clear();
    const Pose back = shape.pose.inverse();
    for (int i = 0; i < scratch.space.points(); ++i) {
      const auto& [place, precision] = measurements[i];
      scratch.solver.observe(i, back.apply(place) - shape.local[i],
                             with_slack(pulled_back(precision, shape.pose), slack_));
    }
    scratch.solver.apply(shape, scratch.space.modes(), Solver::Prior::kMean);
    scratch.obey_pins(shape);
    if (slack_ == 0) return;
    const float slack = slack_ * shape.pose.scale() * shape.pose.scale();
    for (int i = 0; i < scratch.space.points(); ++i) {
      const auto& [place, precision] = measurements[i];
      move_point(shape.points[i], with_slack(precision, slack) * (place - shape.points[i]) * slack);
    }
  }

  // False if time ran out.
  bool refine(const PatchMatchers& level, Scratch& scratch, Shape& shape) const {
    std::vector<Measurement>& measurements = scratch[workspace_].measurements;
    const Pose back = shape.pose.inverse();
    level.measure(scratch, shape, [&](int point, Point offset, const Precision& precision) {
      measurements[point].merge(
          {shape.points[point] + shape.pose.turn(offset), pulled_back(precision, back)});
    });
    if (scratch.deadline.missed()) return false;
    fit_shape_model(scratch, shape);
    scratch.checkpoint_points(shape);
    return true;
  }

  void write_cues(Scratch& scratch, const Shape& shape) const {
    const auto& landmarks = scratch[evidence_].landmarks;
    Findings& findings = scratch[findings_];
    findings.search_number = scratch.search_number;
    const auto log_length = [&](float pixels) {
      return std::log(bounded(pixels / shape.pose.scale(), kLeastCueLength, 1));
    };
    for (std::size_t i = 0; i < landmarks.size(); ++i) {
      const auto& [place, spread, visibility] = landmarks[i];
      // Pins move the shape away from what the network says, and that is no cause for doubt.
      const float apart = scratch.pins.empty() ? length(shape.points[i] - place) : 0;
      const float odds = visibility / (1 - visibility + 1 / kMostCueOdds);
      findings.cues.row(kLogSpread)[i] = log_length(spread);
      findings.cues.row(kLogApart)[i] = log_length(length({spread, apart}));
      findings.cues.row(kInView)[i] = std::log(bounded(odds, 1 / kMostCueOdds, kMostCueOdds));
    }
    for (int cue = 0; cue < kCueCount; ++cue) {
      const float* row = findings.cues.row(cue);
      findings.mean_cues[cue] =
          std::accumulate(row, row + landmarks.size(), 0.0F) / static_cast<float>(landmarks.size());
    }
    // The means are shares of the window, since a collapsed shape has a misleadingly small pose.
    const float to_window = std::log(shape.pose.scale() / scratch[evidence_].window_side);
    for (const int cue : {kLogSpread, kLogApart}) findings.mean_cues[cue] += to_window;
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

  LandmarkNetwork network_;
  int iterations_;
  float trust_;           ///< how much a visible point's evidence counts against the shape model
  float least_variance_;  ///< that of the surest point, in squared cells
  float slack_;           ///< see refinement.hpp; in squared model units
  std::optional<float> fill_;      ///< the shape's share of the window; none for the whole image
  std::optional<float> close_up_;  ///< how much a second pass on each point is enlarged
  std::vector<PatchMatchers> refinements_;
  WorkspaceKey<Workspace> workspace_;
  WorkspaceKey<NetworkEvidence> evidence_;
  WorkspaceKey<Findings> findings_;
};

}  // namespace

std::unique_ptr<Step> read_network_step(const Tensors& tensors, const ShapeSpace& space,
                                        ScratchPlan& plan) {
  return std::make_unique<NetworkStep>(tensors, space, plan);
}

}  // namespace pdmcore
