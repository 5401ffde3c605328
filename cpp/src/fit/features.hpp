// What a learned update reads: descriptors for the Cascade, or a texture for the AAM.
#pragma once

#include <variant>

#include "fit/descriptors.hpp"
#include "fit/texture.hpp"

namespace pdmcore {

class Features {
 public:
  Features(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
      : source_(tensors.has("triangles") ? Source(Texture(tensors, space, needs))
                                         : Source(Descriptors(tensors, space, needs))) {
    if (size() > limits::kFeatures) tensors.fail("places", "are too many");
  }

  [[nodiscard]] int size() const {
    return std::visit([](const auto& source) { return source.size(); }, source_);
  }

  /// Leaves `size()` features in `scratch.bytes`.
  void sample(Scratch& scratch, const Shape& shape) const {
    std::visit([&](const auto& source) { source.sample(scratch, shape, scratch.bytes.data()); },
               source_);
  }

 private:
  using Source = std::variant<Descriptors, Texture>;
  Source source_;
};

}  // namespace pdmcore
