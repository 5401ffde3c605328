#include "search/candidates.hpp"

namespace pdmcore {
namespace {

// Two shapes lie on one object if their boxes' overlap is this share of the smaller box.
constexpr float kSameOverlap = 0.55F;
// Boxes grow by this share of the object's size, so that points on a straight line have an area.
constexpr float kBoxMargin = 0.02F;

float area(const Box& box) { return box.size().x * box.size().y; }

}  // namespace

void check_find_limits(int max_objects, std::optional<float> min_confidence) {
  require(max_objects >= 1 && max_objects <= kMaxObjects, "max_objects must be from 1 to 64");
  require(!min_confidence || (*min_confidence >= 0 && *min_confidence <= 1),
          "min_confidence must be from 0 to 1");
}

bool same_object(const Pose& first, const Pose& second, const ShapeSpace& space) {
  // Both boxes are taken in the first shape's frame, so that they turn with the object.
  const float margin = kBoxMargin * space.extent();
  const Box own = grown(bounds(space.mean()), margin);
  const Box other = grown(bounds(space.mean(), first.inverse() * second), margin);
  const float width = std::min(own.right, other.right) - std::max(own.left, other.left);
  const float height = std::min(own.bottom, other.bottom) - std::max(own.top, other.top);
  if (width <= 0 || height <= 0) return false;
  return width * height > kSameOverlap * std::min(area(own), area(other));
}

}  // namespace pdmcore
