// A small network that looks at one tile of the image at a time. For each of the tile's cells it
// says whether an object's middle lies there, and at what size and angle. So one pass serves every
// orientation, and objects whose outline changes too much for a template.
#pragma once

#include "parts/detector.hpp"
#include "parts/network/forward_pass.hpp"

namespace pdmcore {

class NetworkDetector final : public Detector {
 public:
  NetworkDetector(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  [[nodiscard]] float spacing() const override { return extent_ / object_cells_; }
  [[nodiscard]] int max_block_side() const override { return cells_.side - 2 * border_; }
  // A tile costs the same however few of its cells are wanted.
  [[nodiscard]] int min_block_side() const override { return max_block_side(); }
  [[nodiscard]] float size_step() const override { return size_step_; }
  [[nodiscard]] bool tells_orientation() const override { return true; }
  [[nodiscard]] float min_visible_size() const override;
  [[nodiscard]] float default_min_share() const override { return default_min_share_; }
  [[nodiscard]] Work cost(const Block& block) const override;
  void scan(Scratch& scratch, const Block& block, Shortlist& shortlist) const override;

 private:
  struct Workspace {
    ForwardPass pass;
  };

  [[nodiscard]] bool is_peak(const float* cell) const;
  /// The mean shape's pose in model units from the cell's middle, as the cell's outputs give it.
  [[nodiscard]] Pose pose_at(const float* cell) const;

  int side_;  ///< of a tile, in samples
  Graph graph_;
  Graph::Map cells_;    ///< the head
  int border_;          ///< the cells along each edge of a tile that serve only as context
  float object_cells_;  ///< how many cells an object of the size being sought spans
  float size_step_;
  float default_min_share_;
  float extent_;
  Point middle_;  ///< of the mean shape's box
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace pdmcore
