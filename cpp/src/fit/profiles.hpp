// Normalised derivative profiles along the normals of a shape's contours (Cootes and Taylor).
#pragma once

#include "fit/scratch.hpp"

namespace pdmcore {

class Profiles {
 public:
  /// A profile is tried at this many whole samples to either side of its landmark.
  static constexpr int kReach = 3;

  Profiles(const Tensors& tensors, const ShapeSpace& space, Needs& needs);

  [[nodiscard]] int count() const { return static_cast<int>(chains_.size() / 3); }
  /// The number of values in one profile.
  [[nodiscard]] int size() const { return planes_ * length_; }
  [[nodiscard]] int point(int profile) const { return chains_[3 * profile + 1]; }
  [[nodiscard]] float scale() const { return scale_; }

  /// Readies the image round the shape.
  void prepare(Scratch& scratch, const Shape& shape) const;
  /// Writes one landmark's profile at each offset, as out[value][kReach + offset] in kLanes lanes.
  /// Returns the unit normal, in the model's frame.
  Point sample(Scratch& scratch, const Shape& shape, int profile, float* out) const;

 private:
  struct Line {
    Point normal;  ///< in the model's frame
    Point centre;  ///< in the plane
    Point step;
  };

  [[nodiscard]] Line line(const Scratch& scratch, const Shape& shape, int profile) const;
  /// In samples, with one more at each end for smoothing.
  [[nodiscard]] float half_length() const { return static_cast<float>(length_) / 2 + kReach + 1; }
  [[nodiscard]] int line_length() const { return round_up(length_ + 2 * kReach + 3, kLanes); }

  std::vector<std::int32_t> chains_;  ///< each landmark between its two neighbours
  int planes_;
  int length_;
  float scale_;
  float floor_;
};

}  // namespace pdmcore
