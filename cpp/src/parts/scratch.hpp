// The memory and the settings of the fit in progress.
#pragma once

#include <optional>

#include "base/deadline.hpp"
#include "image/orientation_grid.hpp"
#include "image/pyramid.hpp"
#include "parts/scratch_plan.hpp"
#include "pdmcore/fitter.hpp"
#include "shape/pin_warp.hpp"
#include "shape/solver.hpp"

namespace pdmcore {

struct Scratch {
  Scratch(const ShapeSpace& shape_space, const ScratchPlan& plan);

  void look_at(const ImageView& image);
  /// Forgets what the steps of the last search passed on to each other.
  void begin_search();

  /// A part's own buffers.
  template <typename Workspace>
  Workspace& operator[](WorkspaceKey<Workspace> key) {
    return key.in(workspaces);
  }

  /// Ends an iteration: counts it, obeys the pins, and records the shape.
  /// Returns false once time has run out.
  bool checkpoint(Shape& shape);
  /// As `checkpoint`, for points that may have left the shape model.
  /// Only `shape.points` are bent through the pins.
  bool checkpoint_points(Shape& shape);
  /// As `checkpoint`, for a step that has given the solver its evidence.
  /// One solve weighs that against the pins and the prior, so points can slide along their edges.
  bool solve_to_checkpoint(Shape& shape, int modes);
  /// Deforms the shape through the pins. The other points give way by about `deviation` model
  /// units. What the modes cannot follow is added to `shape.points` alone, where the next step
  /// looks.
  void obey_pins(Shape& shape, float deviation);
  /// Deforms the shape through the pins, with the deviation that suits a search in progress.
  void obey_pins(Shape& shape);
  /// Appends the points to `history`, if it has room.
  void record(const Shape& shape);

  const ShapeSpace& space;
  Pyramid pyramid;
  OrientationGrid grid;
  Solver solver;
  PinWarp pin_warp;
  Deadline deadline;
  std::span<const Pin> pins;
  std::span<Seconds> step_times;    ///< as in FitOptions
  std::span<Point> history;         ///< the part not yet written
  std::uint64_t search_number = 0;  ///< counts the calls of `begin_search`
  int iteration = 0;                ///< how many of the present step's are done
  /// How far the object has probably moved, if the search goes on in a later frame. The shape has
  /// been moved by this much already.
  Point drift;
  /// The angle at which the search began, unless it skips the coarse steps as a tracker's does.
  std::optional<float> start_angle;
  std::vector<std::any> workspaces;

 private:
  void observe_pins(const Shape& shape);
};

}  // namespace pdmcore
