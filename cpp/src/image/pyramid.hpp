// The part of the image pyramid that a search is reading, made on demand.
//
// A level is reduced straight from the source by a power of two, from at most 8 source pixels for
// each of its own, so its cost follows the search's resolution and not the object's or the frame's
// size. Its grid is anchored to the frame, so its values never depend on what was asked for before.
#pragma once

#include <array>

#include "deadline.hpp"
#include "pdmcore/geometry.hpp"
#include "pdmcore/image.hpp"
#include "simd/matrix.hpp"

namespace pdmcore {

class Pyramid {
 public:
  /// Planes are grey, (B + 2G + R) / 4, and in colour also blue and red.
  static constexpr int kColourPlanes = 3;

  /// Has room for `planes` planes under a square of `samples` a side, at any rotation.
  Pyramid(int samples, int planes, int smooth_planes);

  /// Throws Error if the image is empty or too large.
  void look_at(const ImageView& image);
  [[nodiscard]] const ImageView& image() const { return image_; }

  /// Readies the level for samples `spacing` pixels apart over `region`. If the deadline passes
  /// first, the planes are safe to read but mean nothing.
  void prepare(const Box& region, float spacing, int planes, Deadline& deadline);

  /// The same, for planes that are also smoothed by a Gaussian.
  void prepare_smooth(const Box& region, float spacing, int planes, Deadline& deadline);

  /// From image coordinates to those of the planes.
  [[nodiscard]] const Pose& to_plane() const { return to_plane_; }
  [[nodiscard]] Plane plane(int index) const { return view(planes_[index]); }
  [[nodiscard]] Plane smooth_plane(int index) const { return view(smooth_planes_[index]); }

 private:
  struct Range {
    int begin = 0;
    int end = 0;
    [[nodiscard]] int size() const { return end - begin; }
    [[nodiscard]] bool holds(Range other) const { return begin <= other.begin && other.end <= end; }
  };

  [[nodiscard]] Range range(float low, float high, int factor, int pixels) const;
  [[nodiscard]] int stride() const { return round_up(columns_.size() + 1, 16); }
  [[nodiscard]] Plane view(const Buffer<std::uint16_t>& pairs) const {
    return {pairs.data() + 2 * stride(), stride(), columns_.size(), rows_.size()};
  }
  bool reduce(int index, Deadline& deadline);
  bool blur(int index, Deadline& deadline);
  void close(std::uint16_t* last) const;

  int capacity_;
  std::array<Buffer<std::uint16_t>, kColourPlanes> planes_;
  std::array<Buffer<std::uint16_t>, kColourPlanes> smooth_planes_;
  ImageView image_;
  int factor_ = 0;
  int ready_ = 0;
  int smoothed_ = 0;
  Range columns_;
  Range rows_;
  Pose to_plane_;
};

/// A position or a step in a plane, as the sampling kernels take it.
inline Fixed to_fixed(Point p) {
  const auto convert = [](float value) {
    return static_cast<std::uint32_t>(static_cast<int>(bounded(value, -3e4F, 3e4F) * 65536));
  };
  return {convert(p.x), convert(p.y)};
}

}  // namespace pdmcore
