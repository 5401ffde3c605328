// Confidence, uncertainty and visibility for any fitter's result.
#pragma once

#include <memory>

#include "parts/scratch.hpp"

namespace pdmcore {

class Experts;

struct Verdict {
  /// The chance that the shape lies on an object at all, even if some of its points are astray.
  float presence = 0;
  /// The chance that the fit is right. It is never more than the presence.
  float confidence = 0;
};

/// Where a judge writes what it makes of each point.
struct PointVerdicts {
  std::span<float> uncertainty;  ///< the expected error, in pixels
  std::span<float> visibility;   ///< the chance that the point is in view
};

class Judge {
 public:
  virtual ~Judge() = default;

  virtual Verdict assess(Scratch& scratch, const Shape& shape,
                         const PointVerdicts& points) const = 0;
  /// The expected error, in model units, of a fit about which nothing is known.
  [[nodiscard]] virtual float blind_error() const = 0;
  /// The experts that `assess` consults, for a model's Presence to share. Null if there are none.
  [[nodiscard]] virtual const Experts* experts() const { return nullptr; }
  /// What a whole fit divides its odds by if every start left doubt.
  [[nodiscard]] virtual float best_of_n_penalty() const { return 1; }
  /// Whether a fit that is probably right may stop retrying once further starts only repeat it.
  [[nodiscard]] virtual bool trusts_agreement() const { return true; }
  /// Below this confidence, a find that is otherwise done gets one more search from its own pose.
  [[nodiscard]] virtual float polishes_below() const { return 0; }
};

/// Gives the points outside the image a visibility of 0. Returns false if so few are left that the
/// shape is not a fit of anything.
bool hide_points_outside(const Shape& shape, const ImageView& image, const PointVerdicts& points);

/// Reads whichever kind of judge the group holds.
std::unique_ptr<Judge> read_judge(const Tensors& tensors, const ShapeSpace& space,
                                  ScratchPlan& plan);

}  // namespace pdmcore
