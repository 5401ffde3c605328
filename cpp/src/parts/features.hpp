// What a learned update reads: descriptors for the Cascade, or a texture for the AAM.
#pragma once

#include <memory>

#include "parts/scratch.hpp"

namespace pdmcore {

class Features {
 public:
  virtual ~Features() = default;

  [[nodiscard]] virtual int size() const = 0;
  /// `size()` values from 0 to kMaxFeature, after which whole vectors may be read. They are valid
  /// until features of this kind are next sampled, and mean nothing if the deadline was missed.
  virtual std::span<const std::uint8_t> features(Scratch& scratch, const Shape& shape) const = 0;
};

/// Reads whichever kind of features the group holds.
std::unique_ptr<Features> read_features(const Tensors& tensors, const ShapeSpace& space,
                                        ScratchPlan& plan);

}  // namespace pdmcore
