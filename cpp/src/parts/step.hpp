// A fitter is a list of steps, coarse to fine. The search knows them by this interface alone.
#pragma once

#include <memory>

#include "parts/scratch.hpp"
#include "parts/work.hpp"

namespace pdmcore {

class Step {
 public:
  virtual ~Step() = default;

  /// Improves the shape, calling `scratch.checkpoint` after each iteration. If the deadline cuts an
  /// iteration short, the shape is left as it was before it. A later call goes on from
  /// `scratch.iteration`, perhaps in a later frame.
  virtual void run(Scratch& scratch, Shape& shape) const = 0;
  [[nodiscard]] virtual int max_iterations() const { return 1; }
  /// About what so many iterations cost, so that the tracker can keep to its budget.
  /// The default is the cost of a Cascade's stage.
  [[nodiscard]] virtual Work cost(int iterations) const {
    constexpr Work kWorkPerIteration = 12;
    return kWorkPerIteration * static_cast<Work>(iterations);
  }
};

using StepReader = std::unique_ptr<Step>(const Tensors&, const ShapeSpace&, ScratchPlan&);

/// Reads whichever kind of step the group holds.
StepReader read_step;

StepReader read_regression_step;    ///< a learned linear update: the Cascade, and the AAM's default
StepReader read_asm_step;           ///< one level of an active shape model
StepReader read_appearance_step;    ///< one level of the search over combined appearance parameters
StepReader read_gauss_newton_step;  ///< alternating inverse compositional refinement
StepReader read_network_step;       ///< heat maps from a small network, weighed by the shape model
StepReader read_refinement_step;    ///< moves single points off the shape model, by local experts
StepReader read_prior_step;         ///< weighs the result against the start and the training set

}  // namespace pdmcore
