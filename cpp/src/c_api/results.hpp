// The C forms of the latest results.
#pragma once

#include <algorithm>
#include <array>

#include "pdmcore/pdmcore.h"
#include "pdmcore/tracker.hpp"

namespace pdmcore::c_api {

/// What it gives points into the fits that it was given, and is valid until its next call.
class Results {
 public:
  const pdm_result* of(const Fit& fit) { return put(0, fit, fit.points, 0); }
  const pdm_result* of(const Track& track) { return put(0, track.fit, track.points, track.id); }

  pdm_results of(std::span<const Fit> fits) {
    for (std::size_t i = 0; i < fits.size(); ++i) put(i, fits[i], fits[i].points, 0);
    return {fits.size(), pointers_.data()};
  }

  pdm_results of(std::span<const Track* const> tracks) {
    const std::size_t count = std::min(tracks.size(), kRoom);
    for (std::size_t i = 0; i < count; ++i) {
      put(i, tracks[i]->fit, tracks[i]->points, tracks[i]->id);
    }
    return {count, pointers_.data()};
  }

 private:
  // A tracker remembers a little over twice as many objects as it can hold.
  static constexpr std::size_t kRoom = 3 * kMaxObjects;

  const pdm_result* put(std::size_t index, const Fit& fit, const std::vector<Point>& points,
                        std::int64_t id) {
    results_[index] = {.status = static_cast<pdm_status>(fit.status),
                       .confidence = fit.confidence,
                       .point_count = points.size(),
                       .points = reinterpret_cast<const pdm_point*>(points.data()),
                       .raw_points = reinterpret_cast<const pdm_point*>(fit.points.data()),
                       .uncertainty = fit.uncertainty.data(),
                       .parameter_count = fit.parameters.size(),
                       .parameters = fit.parameters.data(),
                       .scale = fit.pose.scale(),
                       .angle = fit.pose.angle(),
                       .shift = {fit.pose.shift.x, fit.pose.shift.y},
                       .mirrored = fit.pose.mirrored ? 1 : 0,
                       .id = id,
                       .visibility = fit.visibility.data(),
                       .depth = fit.depth.empty() ? nullptr : fit.depth.data(),
                       .attribute_count = fit.attributes.size(),
                       .attributes = fit.attributes.data()};
    pointers_[index] = &results_[index];
    return pointers_[index];
  }

  std::array<pdm_result, kRoom> results_{};
  std::array<const pdm_result*, kRoom> pointers_{};
};

}  // namespace pdmcore::c_api
