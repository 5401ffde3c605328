// Normalised derivative profiles along the normals of a shape's contours (Cootes and Taylor).
#pragma once

#include "parts/scratch.hpp"

namespace pdmcore {

class Profiles {
 public:
  /// A profile is tried at this many whole samples to either side of its landmark.
  static constexpr int kReach = 3;

  struct Sampled {
    Point normal;  ///< of unit length, in the model's frame
    /// The profile at each offset, as values[value][kReach + offset] in kLanes lanes.
    std::span<float> values;
  };

  Profiles(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  [[nodiscard]] int count() const { return static_cast<int>(chains_.size() / 3); }
  /// The number of values in one profile.
  [[nodiscard]] int size() const { return planes_ * length_; }
  [[nodiscard]] int point(int profile) const { return chains_[3 * profile + 1]; }
  [[nodiscard]] float scale() const { return scale_; }

  /// Readies the image round the shape.
  void prepare(Scratch& scratch, const Shape& shape) const;
  /// One landmark's profile. It is valid until the next is sampled.
  Sampled sample(Scratch& scratch, const Shape& shape, int profile) const;

 private:
  struct Workspace {
    Buffer<std::int16_t> lines;
    Buffer<std::int16_t> smoothed;
    Buffer<float> values;
  };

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
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace pdmcore
