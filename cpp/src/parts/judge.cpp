#include "parts/judge.hpp"

namespace pdmcore {
namespace {

// A shape with less than this share of its points in the image is not a fit of anything.
// Frozen by format version 1.
constexpr float kLeastInside = 0.4F;

bool in_image(Point point, const ImageView& image) {
  return point.x > -1 && point.y > -1 && point.x < static_cast<float>(image.width) &&
         point.y < static_cast<float>(image.height);
}

}  // namespace

bool hide_points_outside(const Shape& shape, const ImageView& image, const PointVerdicts& points) {
  const Box box = bounds(shape.points);
  if (in_image({box.left, box.top}, image) && in_image({box.right, box.bottom}, image)) return true;
  float inside = 0;
  for (std::size_t i = 0; i < shape.points.size(); ++i) {
    if (in_image(shape.points[i], image)) {
      inside += 1;
    } else {
      points.visibility[i] = 0;
    }
  }
  return inside / static_cast<float>(shape.points.size()) >= kLeastInside;
}

}  // namespace pdmcore
