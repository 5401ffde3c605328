// Gradient-orientation cells on a grid that turns and scales with the object.
//
// Only the cells that are read get computed, in blocks of eight, and they are kept: a later step at
// the same resolution shares them for as long as the pose has barely changed.
#pragma once

#include <span>

#include "image/pyramid.hpp"

namespace pdmcore {

class Field {
 public:
  /// One 64-bit mask covers a row of samples, eight to the bit.
  static constexpr int kMaxCells = 248;
  /// How many cells a descriptor, and a single blurred cell, read to either side.
  static constexpr int kDescriptorReach = 4;
  static constexpr int kCellReach = 2;

  /// Has room for `cells` a side, and for reading at `positions` places at once.
  Field(int cells, int positions);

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
  using Masks = std::array<std::uint64_t, kMaxCells + 1>;

  template <int kReach>
  void locate(const float* x, const float* y, int count, Masks& wanted);
  void compute(Pyramid& pyramid, const Masks& wanted, Deadline& deadline);
  [[nodiscard]] int sample_stride() const { return 2 * round_up(columns_, 8) + 16; }
  [[nodiscard]] int cell_stride() const { return round_up(columns_, 8) * kCellChannels; }

  int capacity_;
  Buffer<std::int16_t> samples_;
  Buffer<std::uint16_t> cells_;
  std::vector<CellTap> taps_;
  Pose frame_;
  Pose to_cells_;
  float scale_ = 0;
  int columns_ = 0;
  int rows_ = 0;
  Masks sampled_{};  ///< for each pair of sample rows, a bit for every 8 samples
  Masks binned_{};   ///< for each cell row, every second bit stands for 8 cells
};

}  // namespace pdmcore
