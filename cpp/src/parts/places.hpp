// Where objects usually lay in the training pictures. A search tries there first.
#pragma once

#include <vector>

#include "model_file/tensors.hpp"
#include "pdmcore/geometry.hpp"

namespace pdmcore {

class UsualPlaces {
 public:
  UsualPlaces() = default;
  /// Reads the model's tensor "places".
  explicit UsualPlaces(const Tensors& tensors);

  [[nodiscard]] int count() const { return static_cast<int>(relative_.size()); }
  /// The pose of one of the places, in an image of this size.
  [[nodiscard]] Pose in_image(int index, float width, float height) const;

 private:
  /// Shifts are shares of the image's width and height, and scales of their geometric mean.
  std::vector<Pose> relative_;
};

}  // namespace pdmcore
