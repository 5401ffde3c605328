#include "track/sweep.hpp"

namespace pdmcore {
namespace {

// Sizes step by a third of an octave; the template and the fitters bear half of that with ease.
constexpr float kSizeStep = 1.26F;
// The largest object spans this much of the image's longer side.
constexpr float kLargestShare = 1.1F;
// An object's centre keeps this share of its shorter side away from the image's edge.
constexpr float kEdgeShare = 0.25F;
// A candidate's first fit must reach this confidence to earn further tries.
constexpr float kPromisingFrom = 0.02F;
// Two shapes lie on one object if their overlap is this much of the smaller one's box.
constexpr float kSameOverlap = 0.55F;

float shorter_side(const Box& box) { return std::min(box.size().x, box.size().y); }

// Calls visit(pose of the first window, columns, rows) for each tile at one size and orientation.
template <typename Visit>
void for_each_tile(const ModelData& model, const Detector& detector, const ImageView& image,
                   const Pose& linear, Visit visit) {
  const Box whole{0, 0, static_cast<float>(image.width - 1), static_cast<float>(image.height - 1)};
  const Box centres = grown(whole, -kEdgeShare * shorter_side(bounds(model.space.mean(), linear)));
  if (shorter_side(centres) < 0) return;
  const float cell = 1 / detector.cells_per_unit();
  const Pose to_image = linear * Pose{cell, 0, {}};
  const std::array<Point, 4> corners{{{centres.left, centres.top},
                                      {centres.right, centres.top},
                                      {centres.left, centres.bottom},
                                      {centres.right, centres.bottom}}};
  const Box area = bounds(corners, to_image.inverse());

  // Tiles of equal size waste the least on the overlap between them.
  const int width = static_cast<int>(area.size().x) + 1;
  const int height = static_cast<int>(area.size().y) + 1;
  const auto split = [](int count) {
    const int tiles = (count + Detector::kTile - 1) / Detector::kTile;
    return (count + tiles - 1) / tiles;
  };
  const int columns = split(width);
  const int rows = split(height);
  for (int y = 0; y < height; y += rows) {
    for (int x = 0; x < width; x += columns) {
      const Point first{area.left + static_cast<float>(x), area.top + static_cast<float>(y)};
      const Point span{static_cast<float>(columns), static_cast<float>(rows)};
      const std::array<Point, 4> tile{
          {first, first + Point{span.x, 0}, first + Point{0, span.y}, first + span}};
      const Box covered = bounds(tile, to_image);
      if (covered.right >= centres.left && covered.left <= centres.right &&
          covered.bottom >= centres.top && covered.top <= centres.bottom) {
        visit(linear * Pose{1, 0, first * cell}, columns, rows);
      }
    }
  }
}

}  // namespace

void check_search(const ModelData& model, std::optional<float> min_size) {
  require(model.detector.has_value(),
          "this model was trained without a detector: give it a box or a detector of your own");
  require(!min_size || *min_size > 0, "min_size must be a positive number of pixels");
}

void sweep(Search& search, const Sweep& plan, Shortlist& shortlist) {
  const ModelData& model = search.model();
  if (!model.detector) return;
  const Detector& detector = *model.detector;
  const ImageView& image = search.scratch().pyramid.image();
  const int shorter = std::min(image.width, image.height);
  const int longer = std::max(image.width, image.height);
  const float extent = model.space.extent();
  // Below one pixel to a sample there is nothing more to see.
  const float least =
      std::max(plan.min_size.value_or(detector.least_share() * static_cast<float>(shorter)),
               1.6F * detector.cells_per_unit() * extent);
  const auto for_all_tiles = [&](auto visit) {
    for (float size = kLargestShare * static_cast<float>(longer);
         size * std::sqrt(kSizeStep) >= least; size /= kSizeStep) {
      const auto at = [&](const Pose& orientation) {
        for_each_tile(model, detector, image, Pose{size / extent, 0, {}} * orientation, visit);
      };
      search.for_each_orientation(plan.rotate, at);
      if (plan.also) at(*plan.also);
    }
  };

  // A tile also costs the border that its windows overhang.
  const auto cost = [](int columns, int rows) { return std::int64_t{columns + 8} * (rows + 8); };
  std::int64_t total = 0;
  for_all_tiles([&](const Pose& /*pose*/, int columns, int rows) { total += cost(columns, rows); });
  std::int64_t done = 0;
  shortlist.clear();
  for_all_tiles([&](const Pose& pose, int columns, int rows) {
    if (done * plan.parts / total == plan.part && !search.scratch().deadline.missed()) {
      detector.scan(search.scratch(), pose, columns, rows, shortlist);
    }
    done += cost(columns, rows);
  });
}

bool confirm(Search& search, const Candidate& candidate) {
  search.forget();
  search.attempt(candidate.pose);
  if (search.confidence() >= kPromisingFrom) search.retry(3);
  return search.confidence() >= kFoundFrom;
}

bool same_object(const Pose& first, const Pose& second, const ShapeSpace& space) {
  const Box a = grown(bounds(space.mean()), 0.02F * space.extent());
  const Box b = grown(bounds(space.mean(), first.inverse() * second), 0.02F * space.extent());
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float smaller = std::min(a.size().x * a.size().y, b.size().x * b.size().y);
  return width > 0 && height > 0 && width * height > kSameOverlap * smaller;
}

}  // namespace pdmcore
