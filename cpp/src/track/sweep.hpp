// The detector's pass over an image's positions, sizes and orientations, whole or in parts.
#pragma once

#include "fit/search.hpp"

namespace pdmcore {

struct Sweep {
  bool rotate = false;
  std::optional<float> min_size{};
  /// One more orientation to search, such as that in which an object was last seen.
  std::optional<Pose> also{};
  /// The pass is cut into `parts` of about equal cost, largest objects first.
  int part = 0;
  int parts = 1;
};

/// Throws Error unless the model has a detector and the options are in range.
void check_search(const ModelData& model, std::optional<float> min_size);

/// Fills the shortlist from the image that `search` is looking at.
void sweep(Search& search, const Sweep& plan, Shortlist& shortlist);

/// Fits from a candidate, and says whether there is an object. If so, `search` holds it.
bool confirm(Search& search, const Candidate& candidate);

/// Whether shapes in these two poses lie on one object.
bool same_object(const Pose& first, const Pose& second, const ShapeSpace& space);

}  // namespace pdmcore
