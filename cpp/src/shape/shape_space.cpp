#include "shape/shape_space.hpp"

#include "base/require.hpp"

namespace pdmcore {
namespace {

constexpr int kSoftRestriction = 2;
static_assert(std::string_view(kRestrictions[kSoftRestriction]) == "soft");
// The smallest pose, in pixels to a model unit.
constexpr float kLeastScale = 1e-3F;
// A start is taken as mirrored if it matches the mirrored mean this many times as well. A model of
// one handedness asks for a clear margin; one of both only has to break ties.
constexpr float kMirrorMargin = 1.25F;
constexpr float kMirrorMarginIfReflecting = 1.001F;

// Keeps a pose usable whatever an update asks for: a wild change is cut short or dropped.
void move(Pose& pose, Point linear, Point shift) {
  const Pose moved = pose * Pose{bounded(linear.x, 0.25F, 4),
                                 bounded(linear.y, -2, 2),
                                 {bounded(shift.x, -4, 4), bounded(shift.y, -4, 4)}};
  if (in_range(moved.shift) && moved.scale() >= kLeastScale && moved.scale() <= kMaxCoordinate) {
    pose = moved;
  }
}

}  // namespace

ShapeSpace::ShapeSpace(const Tensors& tensors)
    : points_(tensors.length("mean", 2, limits::kPoints)),
      soft_(tensors.integers("restriction", {1}, 0, kSoftRestriction)[0] == kSoftRestriction),
      reflects_(tensors.integers("reflect", {1}, 0, 1)[0] == 1) {
  tensors.leave_for_python({"noise_variance", "histograms", "ranges", "n_shapes"});
  const int count = tensors.length("variances", 0, limits::kModes);
  const std::vector<float> mean = tensors.floats("mean", {points_, 2}, -1, 1);
  const std::vector<float> modes = tensors.floats("modes", {count, points_, 2}, -1, 1);
  limits_ = tensors.floats("limits", {count, 2}, -1e3F, 1e3F);
  deviations_ = tensors.floats("variances", {count}, 0, 1e4F);
  for (float& value : deviations_) value = std::max(std::sqrt(value), 1e-6F);

  basis_ = Matrix(kPoseTerms + count, 2 * points_);
  const float unit = 1 / std::sqrt(static_cast<float>(points_));
  for (int i = 0; i < 2 * points_; i += 2) {
    mean_.push_back({mean[i], mean[i + 1]});
    basis_.row(0)[i] = basis_.row(1)[i + 1] = mean[i];
    basis_.row(0)[i + 1] = mean[i + 1];
    basis_.row(1)[i] = -mean[i + 1];
    basis_.row(2)[i] = basis_.row(3)[i + 1] = unit;
  }
  for (int mode = 0; mode < count; ++mode) {
    std::copy_n(modes.begin() + 2 * points_ * mode, 2 * points_, basis_.row(kPoseTerms + mode));
  }
  const Point size = bounds(mean_).size();
  extent_ = std::max(size.x, size.y);
  if (extent_ < unit) tensors.fail("mean", "is not of unit size");
}

Shape ShapeSpace::make_shape() const {
  Shape shape{{},
              Buffer<float>(round_up(modes() + 1, kLanes)),
              Buffer<Point>(basis_.stride() / 2),
              std::vector<Point>(points_)};
  update(shape);
  return shape;
}

void ShapeSpace::update(Shape& shape) const {
  for (int mode = 0; mode < modes(); ++mode) {
    float& value = shape.parameters[mode];
    const float within = bounded(value, limits_[2 * mode], limits_[2 * mode + 1]);
    if (value == within) continue;
    const float excess = soft_ ? bounded(value - within, -1e6F, 1e6F) : 0;
    value = within + deviations_[mode] * excess / (deviations_[mode] + std::abs(excess));
  }
  float* local = coordinates(shape.local.data());
  std::copy_n(basis_.row(0), basis_.stride(), local);
  active_kernels().add_rows(basis_.view(kPoseTerms, modes()), basis_.stride(),
                            shape.parameters.data(), local);
  std::transform(shape.local.data(), shape.local.data() + points_, shape.points.data(),
                 Affine(shape.pose));
}

void ShapeSpace::reset(Shape& shape, const Pose& pose) const {
  shape.pose = pose;
  std::ranges::fill(shape.parameters, 0.0F);
  update(shape);
}

void ShapeSpace::advance(Shape& shape, const float* change) const {
  const float unit = basis_.row(2)[0];
  move(shape.pose, {1 + change[0], change[1]}, Point{change[2], change[3]} * unit);
  for (int mode = 0; mode < modes(); ++mode) shape.parameters[mode] += change[kPoseTerms + mode];
  update(shape);
}

void ShapeSpace::adopt_local(Shape& shape) const {
  const Kernels& kernels = active_kernels();
  float terms[kPoseTerms];
  kernels.dot_rows(basis_.view(0, kPoseTerms), coordinates(shape.local.data()), terms);
  const Pose before = shape.pose;
  move(shape.pose, {terms[0], terms[1]}, Point{terms[2], terms[3]} * basis_.row(2)[0]);
  const Pose change = shape.pose.inverse() * before;
  for (int i = 0; i < points_; ++i) shape.local[i] = change.apply(shape.local[i]);
  kernels.dot_rows(basis_.view(kPoseTerms, modes()), coordinates(shape.local.data()),
                   shape.parameters.data());
  update(shape);
}

void ShapeSpace::adopt(Shape& shape, std::span<const Point> points) const {
  require(std::ssize(points) == points_, "the start has another number of points than the model");
  const auto known = [&](int i) { return !std::isnan(points[i].x) && !std::isnan(points[i].y); };
  Point from;
  Point to;
  float count = 0;
  for (int i = 0; i < points_; ++i) {
    if (!known(i)) continue;
    require(in_range(points[i]), "the start has a point that is infinite or beyond 1e7 pixels");
    count += 1;
    from = from + (mean_[i] - from) * (1 / count);
    to = to + (points[i] - to) * (1 / count);
  }
  Point straight;
  Point mirrored;
  float norm = 0;
  for (int i = 0; i < points_; ++i) {
    if (!known(i)) continue;
    const Point p = mean_[i] - from;
    const Point q = points[i] - to;
    straight = straight + Point{dot(p, q), p.x * q.y - p.y * q.x};
    mirrored = mirrored + Point{p.y * q.y - p.x * q.x, -p.x * q.y - p.y * q.x};
    norm += dot(p, p);
  }
  const float margin = reflects_ ? kMirrorMarginIfReflecting : kMirrorMargin;
  const bool mirror = length(mirrored) > length(straight) * margin;
  const Point linear = (mirror ? mirrored : straight) * (1 / norm);
  Pose pose{linear.x, linear.y, {}, mirror};
  require(pose.scale() >= kLeastScale && pose.scale() <= kMaxCoordinate,
          "the start needs two or more distinct points, in the shape of the model's");
  pose.shift = to - pose.turn(from);

  shape.pose = pose;
  const Pose back = pose.inverse();
  for (int i = 0; i < points_; ++i) shape.local[i] = known(i) ? back.apply(points[i]) : mean_[i];
  adopt_local(shape);
}

Pose ShapeSpace::pose_in(const Box& box, const Pose& orientation) const {
  require(in_range({box.left, box.top}) && in_range({box.right, box.bottom}),
          "the box has a side that is NaN, infinite or beyond 1e7 pixels");
  require(box.right > box.left && box.bottom > box.top,
          "the box is empty or inverted: it must be (left, top, right, bottom)");
  const Box own = bounds(mean_, orientation);
  const float scale = bounded(length(box.size()) / length(own.size()), kLeastScale, kMaxCoordinate);
  return Pose{scale, 0, box.centre() - own.centre() * scale} * orientation;
}

}  // namespace pdmcore
