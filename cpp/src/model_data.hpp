// A loaded model.
#pragma once

#include <optional>

#include "fit/judge.hpp"
#include "fit/step.hpp"
#include "track/detector.hpp"

namespace pdmcore {

struct ModelData {
  explicit ModelData(const ModelFile& file);

  std::string kind;
  Needs needs;
  ShapeSpace space;
  Judge judge;
  std::vector<std::unique_ptr<Step>> steps;
  /// Where a search begins when the object is already nearly in place.
  int tracking_step = 0;
  /// The turns and mirrorings seen in training, commonest first.
  std::vector<Pose> orientations;
  /// Changes of the start, in the model's frame, to try when a fit is in doubt.
  std::vector<Pose> retries;
  std::optional<Detector> detector;
};

}  // namespace pdmcore
