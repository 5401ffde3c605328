// The parts of the image pyramid that a search reads, made on demand and kept for the image.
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

  /// Has room for these planes under a square of `samples` a side, at any rotation.
  Pyramid(int samples, int planes, int smooth_planes);

  /// Throws Error if the image is empty or too large.
  void look_at(const ImageView& image);
  [[nodiscard]] const ImageView& image() const { return image_; }

  /// Readies the level for samples `spacing` pixels apart over `region`. If the deadline passes
  /// first, the planes are safe to read but mean nothing.
  void prepare(const Box& region, float spacing, int planes, Deadline& deadline);
  /// The same, for planes that are also smoothed by a Gaussian.
  void prepare_smooth(const Box& region, float spacing, int planes, Deadline& deadline);

  /// The level last prepared: the map from image coordinates to its own, and its planes.
  [[nodiscard]] const Pose& to_plane() const { return levels_[current_].to_plane; }
  [[nodiscard]] Plane plane(int index) const { return view(planes_[index]); }
  [[nodiscard]] Plane smooth_plane(int index) const { return view(smooth_planes_[index]); }

 private:
  struct Range {
    int begin = 0;
    int end = 0;
    [[nodiscard]] int size() const { return end - begin; }
    [[nodiscard]] bool holds(Range other) const { return begin <= other.begin && other.end <= end; }
  };

  /// Row r of a level's storage pairs its pixel rows r − 2 and r − 1.
  struct Level {
    int factor = 1;
    Range columns;
    Range rows;
    Pose to_plane{};
    std::size_t offset = 0;
    int ready = 0;  ///< planes
    int smoothed = 0;

    [[nodiscard]] int stride() const { return round_up(columns.size() + 1, 16); }
    [[nodiscard]] std::size_t size() const {
      return static_cast<std::size_t>(stride()) * (rows.size() + 2);
    }
  };

  [[nodiscard]] Range range(float low, float high, int factor, int pixels) const;
  [[nodiscard]] Plane view(const Buffer<std::uint16_t>& pairs) const;
  void add(Level level);
  bool reduce(const Level& level, Deadline& deadline);
  bool blur(const Level& level, Deadline& deadline);

  int capacity_;
  std::array<Buffer<std::uint16_t>, kColourPlanes> planes_;
  std::array<Buffer<std::uint16_t>, kColourPlanes> smooth_planes_;
  ImageView image_;
  std::array<Level, 8> levels_;
  int count_ = 0;
  int current_ = 0;
};

/// A position or a step in a plane, as the sampling kernels take it.
inline Fixed to_fixed(Point p) {
  const auto convert = [](float value) {
    return static_cast<std::uint32_t>(static_cast<int>(bounded(value, -3e4F, 3e4F) * 65536));
  };
  return {convert(p.x), convert(p.y)};
}

}  // namespace pdmcore
