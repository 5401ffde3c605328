// The point distribution model: points = pose(mean + parameters · modes).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "model_file/tensors.hpp"
#include "pdmcore/geometry.hpp"
#include "simd/matrix.hpp"

namespace pdmcore {

/// An update starts with a change of pose in the model's frame: scale − 1, turn, x and y.
inline constexpr int kPoseTerms = 4;

/// How parameters are kept within their limits. A file stores the place in this list.
inline constexpr std::array kRestrictions{"sigma", "observed", "soft"};

/// One instance of the model. Assigning it to another of the same model does not allocate.
struct Shape {
  Pose pose;
  Buffer<float> parameters;  ///< padded to whole vectors
  Buffer<Point> local;       ///< in the model's frame, padded likewise
  std::vector<Point> points;
};

class ShapeSpace {
 public:
  explicit ShapeSpace(const Tensors& tensors);

  [[nodiscard]] int points() const { return points_; }
  [[nodiscard]] int modes() const { return static_cast<int>(deviations_.size()); }
  [[nodiscard]] bool reflects() const { return reflects_; }
  [[nodiscard]] float deviation(int mode) const { return deviations_[mode]; }
  [[nodiscard]] std::span<const Point> mean() const { return mean_; }
  /// The longer side of the mean's box, in model units.
  [[nodiscard]] float extent() const { return extent_; }

  /// Orthonormal rows: the four directions of a similarity of the mean, then the modes.
  [[nodiscard]] const Matrix& basis() const { return basis_; }

  /// The mean shape, with room for any other.
  [[nodiscard]] Shape make_shape() const;

  /// Each of these leaves the shape within the model's limits, with all its fields in step.
  void update(Shape& shape) const;
  void reset(Shape& shape, const Pose& pose) const;
  /// Applies kPoseTerms + modes() changes.
  void advance(Shape& shape, const float* change) const;
  /// Takes the nearest instance to whatever has been written to `shape.local`.
  void adopt_local(Shape& shape) const;
  /// Takes the nearest instance to points in the image, of which NaN ones are passed over.
  /// Throws Error if they fix no pose.
  void adopt(Shape& shape, std::span<const Point> points) const;

  /// The pose that puts the mean shape in a box, once turned and mirrored as `orientation` is.
  [[nodiscard]] Pose pose_in(const Box& box, const Pose& orientation) const;

 private:
  int points_;
  std::vector<Point> mean_;
  Matrix basis_;
  std::vector<float> deviations_;
  std::vector<float> limits_;
  bool soft_;
  bool reflects_;
  float extent_;
};

}  // namespace pdmcore
