// Gradient-orientation descriptors at landmarks, and the local experts that read them.
#pragma once

#include "fit/scratch.hpp"

namespace pdmcore {

class Descriptors {
 public:
  Descriptors(const Tensors& tensors, const ShapeSpace& space, Needs& needs);

  [[nodiscard]] std::span<const std::int32_t> points() const { return points_; }
  [[nodiscard]] int count() const { return static_cast<int>(points_.size()); }
  [[nodiscard]] int size() const { return count() * kDescriptorSize; }
  [[nodiscard]] float scale() const { return scale_; }

  /// Writes `size()` bytes.
  void sample(Scratch& scratch, const Shape& shape, std::uint8_t* out) const;

 private:
  std::vector<std::int32_t> points_;
  float scale_;
  float floor_;
};

/// What one landmark's descriptor says about it.
struct Opinion {
  Point move;     ///< to where the landmark seems to be, in model units
  float match;    ///< the log odds that this is the landmark's part of the object
  float covered;  ///< the log odds that something hides it
};

/// Four linear functions of each landmark's own descriptor.
class Experts {
 public:
  Experts(const Tensors& tensors, const ShapeSpace& space, Needs& needs);

  [[nodiscard]] const Descriptors& descriptors() const { return descriptors_; }
  /// One opinion for each of the descriptors' points. Uses `scratch.floats[0]`.
  std::span<const Opinion> consult(Scratch& scratch, const Shape& shape) const;

 private:
  Descriptors descriptors_;
  ByteMatrix weights_;
  std::vector<float> gains_;
  std::vector<float> biases_;
};

}  // namespace pdmcore
