// One run of a network on a window of an image, which a deadline may spread over several calls.
#pragma once

#include "parts/network/crop.hpp"
#include "parts/network/graph.hpp"
#include "parts/scratch.hpp"

namespace pdmcore {

struct ForwardPass {
  Crop crop;
  Graph::Activations activations;
  /// Whether the crop has been taken, and the layers have not all run.
  bool is_under_way = false;

  /// Returns whether the heads are ready. A pass that is under way keeps the crop that it has, so
  /// it needs neither the window nor the image any more.
  bool run(const Graph& graph, Scratch& scratch, const Pose& window) {
    if (!is_under_way) {
      crop.sample(scratch.pyramid, scratch.deadline, window);
      if (scratch.deadline.missed()) return false;
      activations.next_operation = 0;
      activations.next_piece = 0;
    }
    is_under_way = !graph.run(crop.map(), activations, scratch.deadline);
    return !is_under_way;
  }
};

}  // namespace pdmcore
