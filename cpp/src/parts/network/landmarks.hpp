// Running the network that places the points, on one window of an image.
#pragma once

#include "parts/findings.hpp"
#include "parts/network/evidence.hpp"
#include "parts/network/forward_pass.hpp"
#include "parts/network/heat_maps.hpp"
#include "parts/scratch.hpp"

namespace pdmcore {

/// Its head "points" holds the heat maps. It may have a head "depth", with a channel for each
/// point, and a head "attributes", with two channels for each: for a plain and a mirrored window.
class LandmarkNetwork {
 public:
  LandmarkNetwork(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  [[nodiscard]] float products() const { return graph_.products(); }
  /// The side of a heat map's cell, as a share of the window's.
  [[nodiscard]] float cell() const { return 1 / static_cast<float>(points_.side); }

  /// Each point's peak, until the next call. None if the window is too small, or time ran out.
  /// The next call then finishes that pass, unless it is dropped.
  std::span<const Peak> run(Scratch& scratch, const Pose& window) const;
  void drop_pass(Scratch& scratch) const { scratch[workspace_].pass.is_under_way = false; }
  [[nodiscard]] NetworkEvidence::Landmark in_image(const Peak& peak, const Pose& window) const;
  /// Writes the depth and the attributes of the last run to the Findings.
  void read_heads(Scratch& scratch, const Pose& window, std::span<const Peak> peaks) const;

 private:
  struct Workspace {
    ForwardPass pass;
    HeatMapReader reader;
  };

  int side_;
  Graph graph_;
  Graph::Map points_;
  std::optional<Graph::Map> depth_;
  std::optional<Graph::Map> attributes_;
  WorkspaceKey<Workspace> workspace_;
  WorkspaceKey<Findings> findings_;
};

}  // namespace pdmcore
