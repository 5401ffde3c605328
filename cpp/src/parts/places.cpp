#include "parts/places.hpp"

#include <cmath>

namespace pdmcore {
namespace {

constexpr int kMaxPlaces = 8;
// A place is stored as its scale, angle, x, y and whether it is mirrored.
constexpr int kColumns = 5;
constexpr float kMaxValue = 1e4F;
constexpr float kMinScale = 1e-5F;

}  // namespace

UsualPlaces::UsualPlaces(const Tensors& tensors) {
  const int count = tensors.length("places", 1, kMaxPlaces);
  const auto values = tensors.floats("places", {count, kColumns}, -kMaxValue, kMaxValue);
  for (int i = 0; i < count; ++i) {
    const float* row = &values[i * kColumns];
    const float scale = row[0];
    const float angle = row[1];
    if (scale < kMinScale) tensors.fail("places", "holds a scale out of range");
    relative_.push_back({.a = scale * std::cos(angle),
                         .b = scale * std::sin(angle),
                         .shift = {row[2], row[3]},
                         .mirrored = row[4] != 0});
  }
}

Pose UsualPlaces::in_image(int index, float width, float height) const {
  const Pose& place = relative_[index];
  const float side = std::sqrt(width * height);
  return {.a = place.a * side,
          .b = place.b * side,
          .shift = {place.shift.x * width, place.shift.y * height},
          .mirrored = place.mirrored};
}

}  // namespace pdmcore
