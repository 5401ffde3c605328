// A linear template of gradient-orientation cells, slid over the image (Dalal and Triggs, 2005).
#pragma once

#include "parts/detector.hpp"

namespace pdmcore {

class TemplateDetector final : public Detector {
 public:
  TemplateDetector(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  [[nodiscard]] float spacing() const override { return 1 / cells_per_unit_; }
  [[nodiscard]] int max_block_side() const override;
  [[nodiscard]] float min_visible_size() const override { return min_visible_size_; }
  [[nodiscard]] float default_min_share() const override { return default_min_share_; }
  [[nodiscard]] std::optional<float> tilt() const override { return tilt_; }
  [[nodiscard]] Work cost(const Block& block) const override;
  void scan(Scratch& scratch, const Block& block, Shortlist& shortlist) const override;

  /// The number of features in one window.
  [[nodiscard]] int size() const { return rows_ * columns_ * kCellChannels; }
  /// The cells under a block's windows, row by row. For a single window, these are its features.
  std::span<const std::uint8_t> sample(Scratch& scratch, const Block& block) const;

 private:
  struct Workspace {
    Buffer<float> x;  ///< Where each cell lies in the grid.
    Buffer<float> y;
    Buffer<std::uint8_t> cells;
    Buffer<std::int32_t> sums;  ///< For each window, weights · cells.
  };

  void offer_peaks(const std::int32_t* sums, const Block& block, Shortlist& shortlist) const;

  int rows_;
  int columns_;
  float cells_per_unit_;
  float contrast_floor_;
  float min_visible_size_;
  float default_min_share_;
  std::optional<float> tilt_;
  Point corner_;  ///< The centre of the template's first cell, in model units.
  float gain_;    ///< A window's score is gain × (weights · cells) + bias.
  float bias_;
  Buffer<std::int8_t> weights_;
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace pdmcore
