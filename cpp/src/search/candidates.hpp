// What `find` and the tracker share in turning a detector's candidates into objects.
#pragma once

#include "search/search.hpp"

namespace pdmcore {

/// An object shows at neighbouring sizes and orientations too, so it has about this many
/// candidates.
inline constexpr int kCandidatesPerObject = 4;
/// A candidate's first fit must give this chance that an object is there to earn further starts.
inline constexpr float kPromisingFrom = 0.02F;
/// The most further starts that a promising candidate gets.
inline constexpr int kCandidateRetries = 3;
/// A search of a whole image gives up after this many candidates in a row that prove to be nothing.
inline constexpr int kMaxMissesInARow = 12;

/// Throws Error unless these options, which `find` and the tracker share, are in range.
void check_find_limits(int max_objects, std::optional<float> min_confidence);

/// What a fit must reach to count as a find.
struct FindThreshold {
  float presence = kFoundFrom;
  float confidence = 0;

  /// A caller's `min_confidence` takes the place of the default.
  static FindThreshold from(std::optional<float> min_confidence) {
    if (!min_confidence) return {};
    return {.presence = 0, .confidence = *min_confidence};
  }

  [[nodiscard]] bool is_met_by(const Search& search) const {
    return search.judged() && search.presence() >= presence && search.confidence() >= confidence;
  }
};

/// Whether shapes in these two poses lie on one object.
bool same_object(const Pose& first, const Pose& second, const ShapeSpace& space);

}  // namespace pdmcore
