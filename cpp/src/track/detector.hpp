// A linear template of gradient-orientation cells, slid over tiles of the image.
#pragma once

#include "fit/scratch.hpp"

namespace pdmcore {

/// Where an object may be, and how well the template matched there.
struct Candidate {
  Pose pose;
  float score = 0;
};

/// The best few candidates, best first, no two in one place.
class Shortlist {
 public:
  /// `extent` is the object's size in model units.
  Shortlist(int capacity, float extent) : extent_(extent) { candidates_.reserve(capacity + 1); }

  void clear() { candidates_.clear(); }
  void offer(const Candidate& candidate);
  [[nodiscard]] std::span<const Candidate> candidates() const { return candidates_; }

 private:
  float extent_;
  std::vector<Candidate> candidates_;
};

class Detector {
 public:
  /// A tile has up to this many window positions a side, which keeps its cells in the L2 cache.
  static constexpr int kTile = 64;

  Detector(const Tensors& tensors, const ShapeSpace& space, Needs& needs);

  /// Cells to a model unit.
  [[nodiscard]] float cells_per_unit() const { return scale_ / 2; }
  /// The default smallest object, as a share of the image's shorter side.
  [[nodiscard]] float least_share() const { return least_share_; }
  /// The number of features in one window.
  [[nodiscard]] int size() const { return rows_ * columns_ * kCellChannels; }

  /// Leaves in `scratch.bytes` the cells under `columns` × `rows` windows: the first at `pose`, and
  /// the others one cell apart. Returns the bytes in a row of cells.
  int sample(Scratch& scratch, const Pose& pose, int columns, int rows) const;
  /// Offers the local maxima among those windows.
  void scan(Scratch& scratch, const Pose& pose, int columns, int rows, Shortlist& shortlist) const;

 private:
  int rows_;
  int columns_;
  float scale_;
  float floor_;
  float least_share_;
  std::vector<float> corner_;  ///< the template's first cell, in model units
  float gain_;
  float bias_;  ///< scores are gain × sum + bias; only positive ones are worth a fit
  Buffer<std::int8_t> weights_;
};

}  // namespace pdmcore
