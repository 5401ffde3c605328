// A loaded model.
#pragma once

#include <optional>

#include "parts/attributes.hpp"
#include "parts/detector.hpp"
#include "parts/judge.hpp"
#include "parts/places.hpp"
#include "parts/presence.hpp"
#include "parts/refits.hpp"
#include "parts/step.hpp"
#include "pdmcore/model.hpp"

namespace pdmcore {

/// What says how good a search's result is.
struct Assessor {
  Assessor() = default;
  /// It reads the cues of those steps that the plan already has.
  Assessor(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  std::unique_ptr<Judge> judge;
  /// Without this, the judge alone says whether there is an object.
  std::optional<Presence> presence;
};

struct ModelData {
  ModelData(std::string_view model_kind, const Tensors& tensors);

  /// Reads every part of a file. Throws Error if one is damaged or unknown.
  static Model load(const ModelFile& file);
  static const ModelData& of(const Model& model) { return *model.data_; }

  std::string kind;
  ScratchPlan plan;
  ShapeSpace space;
  std::vector<std::unique_ptr<Step>> steps;
  Assessor assessor;
  /// For a search that skips a network, and so lacks its cues.
  std::optional<Assessor> tracking;
  Attributes attributes;
  WorkspaceKey<Findings> findings;
  bool has_depth = false;
  /// What a tracker can try in a frame, cheapest first.
  std::vector<Refit> refits;
  /// The rotations and mirrorings seen in training, commonest first.
  std::vector<Pose> orientations;
  /// Changes of the start, in the model's frame, to try when a fit is in doubt.
  std::vector<Pose> retries;
  /// Null for a model that was trained without one.
  std::unique_ptr<Detector> detector;
  UsualPlaces places;
  /// Whether the sizes that a sweep tries are counted from the largest, and not the smallest.
  bool sizes_from_largest = false;
};

}  // namespace pdmcore
