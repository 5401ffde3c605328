#include "shape/pin_warp.hpp"

#include <algorithm>

namespace pdmcore {
namespace {

// At this share of the object's size, a pin's pull has fallen to a quarter. It is about two gaps
// between the landmarks of a hand or a face.
constexpr float kReach = 0.16F;
// Landmarks are numbered along their contours, so the line through them in order follows those.
// This share of the pull goes along it, and the rest straight across, as from finger to finger.
constexpr float kShareAlongPath = 0.7F;
// Keeps the weight of a pin on its own point finite.
constexpr float kMaxCorrelation = 0.999F;

// The rational quadratic kernel.
float falloff(float squared_distance) {
  return 1 / ((1 + squared_distance) * (1 + squared_distance));
}

}  // namespace

PinWarp::PinWarp(const ShapeSpace& space)
    : places_(space.points()),
      path_(space.points()),
      pulls_(space.points()),
      weights_(space.points()) {
  for (int i = 0; i < space.points(); ++i) {
    places_[i] = space.mean()[i] * (1 / (kReach * space.extent()));
    if (i > 0) path_[i] = path_[i - 1] + length(places_[i] - places_[i - 1]);
  }
}

float PinWarp::correlation(int first, int second) const {
  const Point across = places_[first] - places_[second];
  const float along = path_[first] - path_[second];
  return kShareAlongPath * falloff(along * along) +
         (1 - kShareAlongPath) * falloff(dot(across, across));
}

void PinWarp::apply(std::span<const Pin> pins, std::span<Point> points) {
  const auto count = static_cast<int>(points.size());
  std::ranges::fill(pulls_, Point{});
  std::ranges::fill(weights_, 1.0F);  // that of staying still
  for (const Pin& pin : pins) {
    const Point move = pin.position - points[pin.index];
    for (int i = 0; i < count; ++i) {
      const float shared = kMaxCorrelation * correlation(i, pin.index);
      const float weight = shared / (1 - shared);
      pulls_[i] = pulls_[i] + move * weight;
      weights_[i] += weight;
    }
  }
  for (int i = 0; i < count; ++i) points[i] = points[i] + pulls_[i] * (1 / weights_[i]);
  for (const Pin& pin : pins) points[pin.index] = pin.position;
}

}  // namespace pdmcore
