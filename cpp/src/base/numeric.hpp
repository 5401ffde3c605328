// Arithmetic that stays defined on whatever a model file or a caller may hold.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "base/hints.hpp"
#include "pdmcore/geometry.hpp"

namespace pdmcore {

/// The largest coordinate that a caller may give or a shape may reach, in pixels.
inline constexpr float kMaxCoordinate = 1e7F;

/// As std::clamp, but NaN becomes `low`, so the result can be converted to an integer.
inline float bounded(float value, float low, float high) {
  const float raised = value > low ? value : low;  // in two steps, so that neither needs a branch
  return raised < high ? raised : high;
}

inline bool in_range(Point p) {
  return std::abs(p.x) <= kMaxCoordinate && std::abs(p.y) <= kMaxCoordinate;
}

constexpr int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline float sigmoid(float logit) { return 1 / (1 + std::exp(-bounded(logit, -30, 30))); }

/// A pose without its branch, for loops that the compiler should vectorise.
class Affine {
 public:
  explicit Affine(const Pose& pose)
      : across_(pose.turn({1, 0})), down_(pose.turn({0, 1})), shift_(pose.shift) {}

  Point operator()(Point p) const { return across_ * p.x + down_ * p.y + shift_; }

 private:
  Point across_;
  Point down_;
  Point shift_;
};

/// The box round `points` after `pose` is applied to them.
inline Box bounds(std::span<const Point> points, const Pose& pose = {}) {
  // Several boxes side by side, since compilers do not vectorise the least of floats by themselves.
  constexpr std::size_t kSide = 4;
  const Affine map(pose);
  const Point last = map(points.back());
  float sides[4][kSide];
  for (int k = 0; k < 4; ++k) std::fill_n(sides[k], kSide, k % 2 == 0 ? last.x : last.y);
  const auto include = [&](std::size_t lane, Point point) {
    const Point p = map(point);
    sides[0][lane] = p.x < sides[0][lane] ? p.x : sides[0][lane];
    sides[1][lane] = p.y < sides[1][lane] ? p.y : sides[1][lane];
    sides[2][lane] = p.x > sides[2][lane] ? p.x : sides[2][lane];
    sides[3][lane] = p.y > sides[3][lane] ? p.y : sides[3][lane];
  };
  std::size_t i = 0;
  for (; i + kSide <= points.size(); i += kSide) {
    PDMCORE_UNROLL(1)
    for (std::size_t lane = 0; lane < kSide; ++lane) include(lane, points[i + lane]);
  }
  for (; i < points.size(); ++i) include(0, points[i]);
  return {std::ranges::min(sides[0]), std::ranges::min(sides[1]), std::ranges::max(sides[2]),
          std::ranges::max(sides[3])};
}

inline Box grown(const Box& box, float margin) {
  return {box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

inline float mean_distance(std::span<const Point> first, std::span<const Point> second) {
  float sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) sum += length(first[i] - second[i]);
  return sum / static_cast<float>(first.size());
}

/// Points as the (x, y, x, y, ...) vector that the kernels take.
inline float* coordinates(Point* points) { return reinterpret_cast<float*>(points); }

}  // namespace pdmcore
