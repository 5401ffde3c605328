// A detector scores places at which an object may lie. A fit then confirms or rejects each, so the
// detector only has to put the object among its first few candidates.
#pragma once

#include <memory>
#include <optional>

#include "parts/scratch.hpp"
#include "parts/shortlist.hpp"
#include "parts/work.hpp"

namespace pdmcore {

/// A rectangle of places to score, all at one size and orientation. The first puts the mean shape
/// at `first`, and the others follow along the model's axes, `Detector::spacing()` apart.
struct Block {
  Pose first;
  int columns = 1;
  int rows = 1;
  /// Whether this is the block whose scan the deadline cut last, so that it may go on from there.
  bool is_resumed = false;
};

class Detector {
 public:
  virtual ~Detector() = default;

  /// The distance between neighbouring places, in model units.
  [[nodiscard]] virtual float spacing() const = 0;
  /// The most columns or rows that a block may have.
  [[nodiscard]] virtual int max_block_side() const = 0;
  /// The side below which a block is no quicker to scan.
  [[nodiscard]] virtual int min_block_side() const { return 1; }
  /// The ratio between the sizes that are tried. A third of an octave suits a template, which
  /// bears half of that with ease, as the fitters do.
  [[nodiscard]] virtual float size_step() const { return 1.26F; }
  /// Whether one upright scan finds objects at any angle and of either handedness.
  [[nodiscard]] virtual bool tells_orientation() const { return false; }
  /// The size in pixels below which an object shows too little to be detected.
  [[nodiscard]] virtual float min_visible_size() const = 0;
  /// The smallest object to look for by default, as a share of the image's shorter side.
  [[nodiscard]] virtual float default_min_share() const = 0;
  /// Large objects are also looked for this many radians to either side of each orientation.
  [[nodiscard]] virtual std::optional<float> tilt() const { return std::nullopt; }

  [[nodiscard]] virtual Work cost(const Block& block) const = 0;
  /// Offers the block's likely places to the shortlist. If the deadline passes, it offers none.
  virtual void scan(Scratch& scratch, const Block& block, Shortlist& shortlist) const = 0;
};

/// Reads whichever kind of detector the tensors hold.
std::unique_ptr<Detector> read_detector(const Tensors& tensors, const ShapeSpace& space,
                                        ScratchPlan& plan);

}  // namespace pdmcore
