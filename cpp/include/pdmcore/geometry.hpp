// Points, boxes and poses.
#pragma once

#include <cmath>

namespace pdmcore {

/// A place or a direction. In an image, pixel centres lie on whole numbers, from 0, with y down.
struct Point {
  float x = 0;
  float y = 0;

  friend Point operator+(Point p, Point q) { return {p.x + q.x, p.y + q.y}; }
  friend Point operator-(Point p, Point q) { return {p.x - q.x, p.y - q.y}; }
  friend Point operator*(Point p, float factor) { return {p.x * factor, p.y * factor}; }
};

inline float dot(Point p, Point q) { return p.x * q.x + p.y * q.y; }
inline float length(Point p) { return std::sqrt(dot(p, p)); }

/// An upright rectangle, in pixels.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  [[nodiscard]] Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  [[nodiscard]] Point size() const { return {right - left, bottom - top}; }
};

/// A similarity: negate x if `mirrored`, multiply by the complex number a + ib, then shift.
struct Pose {
  float a = 1;
  float b = 0;
  Point shift;
  bool mirrored = false;

  [[nodiscard]] float scale() const { return length({a, b}); }
  /// Radians, clockwise on the screen.
  [[nodiscard]] float angle() const { return std::atan2(b, a); }

  /// Maps a direction, which the shift does not affect.
  [[nodiscard]] Point turn(Point p) const {
    const float x = mirrored ? -p.x : p.x;
    return {a * x - b * p.y, b * x + a * p.y};
  }
  [[nodiscard]] Point apply(Point p) const { return turn(p) + shift; }

  [[nodiscard]] Pose inverse() const {
    const float norm = a * a + b * b;
    Pose back{a / norm, (mirrored ? b : -b) / norm, {}, mirrored};
    back.shift = back.turn(shift) * -1;
    return back;
  }

  /// The pose that applies `inner`, then `outer`.
  friend Pose operator*(const Pose& outer, const Pose& inner) {
    const float b = outer.mirrored ? -inner.b : inner.b;
    return {outer.a * inner.a - outer.b * b, outer.b * inner.a + outer.a * b,
            outer.apply(inner.shift), outer.mirrored != inner.mirrored};
  }
};

}  // namespace pdmcore
