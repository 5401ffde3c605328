// The parts of the image pyramid that a search reads, made tile by tile and kept for the image.
//
// A level's grid is anchored to the frame, so its values never depend on what was asked for before.
#pragma once

#include <array>

#include "base/deadline.hpp"
#include "image/downsampler.hpp"
#include "pdmcore/geometry.hpp"
#include "simd/matrix.hpp"

namespace pdmcore {

class Pyramid {
 public:
  /// Planes are grey, and in colour also blue and red.
  static constexpr int kColourPlanes = 3;

  /// Has room for these planes under a square of `samples` a side, at any rotation.
  Pyramid(int samples, int planes);

  /// Throws Error if the image is empty or too large.
  void look_at(const ImageView& image);
  [[nodiscard]] const ImageView& image() const { return image_; }

  /// Turns to the level for samples `spacing` pixels apart within `region`.
  void select(const Box& region, float spacing, int planes, Detail detail = Detail::kFull);
  /// That level's planes, and the map from image coordinates to its own.
  [[nodiscard]] Plane plane(int index) const;
  [[nodiscard]] const Pose& to_plane() const { return levels_[current_].to_plane; }

  /// Notes that a box, in the level's coordinates, is going to be sampled.
  void request(const Box& box);
  /// Makes the tiles that were requested. If the deadline passes first, the planes are safe to read
  /// but mean nothing.
  void fill(Deadline& deadline);

 private:
  static constexpr int kTileColumns = kReducedAtOnce;
  static constexpr int kTileRows = Downsampler::kMostRows;
  /// One mask covers a row of tiles.
  static constexpr int kMaxSide = 64 * kTileColumns;
  using Tiles = std::array<std::uint64_t, kMaxSide / kTileRows>;

  struct Range {
    int begin = 0;
    int end = 0;
    [[nodiscard]] int size() const { return end - begin; }
    [[nodiscard]] bool holds(Range other) const { return begin <= other.begin && other.end <= end; }
  };

  struct Level {
    int factor = 1;
    int planes = 1;
    Detail detail = Detail::kFull;
    Range columns;
    Range rows;
    Pose to_plane;
    Downsampler downsampler;
    std::size_t offset = 0;
    Tiles made{};

    [[nodiscard]] int bands() const { return (rows.size() + kTileRows - 1) / kTileRows; }
  };

  static int stride(int columns) { return round_up(columns + 1, kTileColumns); }
  /// A spare row comes first, for `Kernels::reduce`.
  static std::size_t storage(int columns, int rows) {
    return static_cast<std::size_t>(stride(columns)) * (rows + 1);
  }
  [[nodiscard]] Range range(float low, float high, int factor, int pixels) const;
  [[nodiscard]] Range widened(Range range, int limit) const;
  void add(int factor, int planes, Detail detail, Range columns, Range rows);

  int capacity_;
  std::array<Buffer<std::uint16_t>, kColourPlanes> planes_;
  ImageView image_;
  std::array<Level, 8> levels_;
  int count_ = 0;
  int current_ = 0;
  std::size_t used_ = 0;
  Tiles requested_{};
};

/// A position or a step in a plane, as the sampling kernels take it.
inline Fixed to_fixed(Point p) {
  const auto convert = [](float value) {
    return static_cast<std::uint32_t>(static_cast<int>(bounded(value, -3e4F, 3e4F) * 65536));
  };
  return {convert(p.x), convert(p.y)};
}

}  // namespace pdmcore
