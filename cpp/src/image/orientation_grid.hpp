// Gradient-orientation cells on a grid that turns and scales with the object.
//
// Only the cells that are read get computed, in blocks, and they are kept: a later step at
// the same resolution shares them for as long as the pose has barely changed.
#pragma once

#include <span>

#include "image/pyramid.hpp"

namespace pdmcore {

class OrientationGrid {
 public:
  /// One 64-bit mask covers a row of blocks.
  static constexpr int kMaxCells = 248;
  /// How many cells a descriptor, and a single blurred cell, read to either side.
  static constexpr int kDescriptorReach = 4;
  static constexpr int kCellReach = 2;

  /// Has room for `cells` a side, and for reading at `positions` places at once. Grids
  /// that follow a shape at well under the `finest` scale are made from rough levels. With
  /// `skips_rows`, so are nearly all the others.
  OrientationGrid(int cells, int positions, float finest, bool skips_rows);

  /// Forgets the cells, as a new image requires.
  void clear() { scale_ = 0; }

  /// Lays a grid of `columns` × `rows` cells. `frame` maps cell coordinates into the image.
  void place(const Pose& frame, int columns, int rows);

  /// Makes sure of a grid with `scale` samples to a model unit, in about the frame of `pose`, that
  /// reaches `reach` cells beyond `points`.
  void follow(const Pose& pose, float scale, std::span<const Point> points, float reach);

  /// From image coordinates to cell coordinates.
  [[nodiscard]] const Pose& to_cells() const { return to_cells_; }

  /// Write kDescriptorSize, or kCellChannels, bytes for each position, given in cell coordinates.
  /// `floor` is the gradient, in grey levels, below which contrast is no longer normalised.
  void describe(Pyramid& pyramid, const float* x, const float* y, int count, float floor,
                Deadline& deadline, std::uint8_t* out);
  void orient(Pyramid& pyramid, const float* x, const float* y, int count, float floor,
              Deadline& deadline, std::uint8_t* out);

 private:
  /// Cells are made in square blocks of this side. A band is a row of blocks.
  static constexpr int kBlock = kBlurredSide;
  using Masks = std::array<std::uint64_t, kMaxCells / kBlock + 1>;

  /// Where the samples lie in a plane.
  struct Grid {
    Plane plane;
    Fixed origin;
    Fixed across;
    Fixed down;
  };

  template <int kReach>
  void locate(const float* x, const float* y, int count, Masks& wanted);
  void compute(Pyramid& pyramid, Masks& blocks, Deadline& deadline);
  [[nodiscard]] Detail detail(float spacing) const;
  Pose request(Pyramid& pyramid, const Masks& blocks) const;
  void sample(const Grid& grid, int band, std::uint64_t blocks);
  void bin(int band, std::uint64_t changed);
  void blur(int band, std::uint64_t changed);

  [[nodiscard]] int bands() const { return (rows_ + kBlock - 1) / kBlock; }
  [[nodiscard]] int rows_in(int band) const { return std::min(kBlock, rows_ - band * kBlock); }
  /// Rows have room for the kernels, which work in whole vectors, to run past their ends.
  [[nodiscard]] int sample_stride() const { return 2 * round_up(columns_, kBlock) + 32; }
  [[nodiscard]] int cell_stride() const { return (round_up(columns_, kBlock) + 8) * kCellChannels; }
  [[nodiscard]] int cell_offset(int band, int block) const {
    return kBlock * (band * cell_stride() + block * kCellChannels);
  }

  int capacity_;
  float finest_;
  bool skips_rows_;
  Buffer<std::int16_t> samples_;
  Buffer<std::uint16_t> cells_;
  Buffer<std::uint16_t> blurred_;
  std::vector<CellTap> taps_;
  Pose frame_;
  Pose to_cells_;
  float scale_ = 0;
  int columns_ = 0;
  int rows_ = 0;
  Masks sampled_{};
};

}  // namespace pdmcore
