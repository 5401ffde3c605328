// Arithmetic that stays defined on whatever a model file or a caller may hold.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "pdmcore/geometry.hpp"

namespace pdmcore {

/// The largest coordinate that a caller may give or a shape may reach, in pixels.
inline constexpr float kMaxCoordinate = 1e7F;

/// As std::clamp, but NaN becomes `low`, so the result can be converted to an integer.
inline float bounded(float value, float low, float high) {
  return value > low ? std::min(value, high) : low;
}

inline bool in_range(Point p) {
  return std::abs(p.x) <= kMaxCoordinate && std::abs(p.y) <= kMaxCoordinate;
}

constexpr int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline float sigmoid(float logit) { return 1 / (1 + std::exp(-bounded(logit, -30, 30))); }

/// The box round `points` after `pose` is applied to them.
inline Box bounds(std::span<const Point> points, const Pose& pose = {}) {
  const Point first = pose.apply(points[0]);
  Box box{first.x, first.y, first.x, first.y};
  for (const Point point : points) {
    const Point p = pose.apply(point);
    box = {std::min(box.left, p.x), std::min(box.top, p.y), std::max(box.right, p.x),
           std::max(box.bottom, p.y)};
  }
  return box;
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
