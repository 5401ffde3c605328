// The detector of a model whose steps look at the whole image. Any start will do, so it offers one.
#pragma once

#include "parts/detector.hpp"

namespace pdmcore {

class WholeImageDetector final : public Detector {
 public:
  WholeImageDetector(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& /*plan*/)
      : share_(tensors.number("share", 1e-3F, 4)), extent_(space.extent()) {}

  // These make a sweep as short as it can be.
  [[nodiscard]] float spacing() const override { return 100 * extent_; }
  [[nodiscard]] int max_block_side() const override { return 1; }
  [[nodiscard]] float min_visible_size() const override { return 1; }
  [[nodiscard]] float default_min_share() const override { return 1; }
  [[nodiscard]] Work cost(const Block& /*block*/) const override { return 1; }

  void scan(Scratch& scratch, const Block& /*block*/, Shortlist& shortlist) const override {
    const ImageView& image = scratch.pyramid.image();
    const Point size{static_cast<float>(image.width), static_cast<float>(image.height)};
    const float scale = share_ * std::max(size.x, size.y) / extent_;
    shortlist.offer({.pose = {.a = scale, .b = 0, .shift = size * 0.5F}, .score = 1});
  }

 private:
  float share_;  ///< the usual size of the object, as a share of the image's longer side
  float extent_;
};

}  // namespace pdmcore
