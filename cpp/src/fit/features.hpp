// What a learned update reads: any number of sets of descriptors and textures, end to end.
#pragma once

#include <variant>

#include "fit/descriptors.hpp"
#include "fit/texture.hpp"

namespace pdmcore {

class Features {
 public:
  Features(const Tensors& tensors, const ShapeSpace& space, Needs& needs) {
    for (const Tensors& part : tensors.list("features", 1, kMaxParts)) {
      if (part.has("triangles")) {
        parts_.emplace_back(Texture(part, space, needs));
      } else {
        parts_.emplace_back(Descriptors(part, space, needs));
      }
      size_ += std::visit([](const auto& added) { return added.size(); }, parts_.back());
    }
    if (size_ > limits::kFeatures) tensors.fail("features", "are too many");
    Needs::raise(needs.bytes, size_);
  }

  [[nodiscard]] int size() const { return size_; }

  /// Leaves `size()` features in `scratch.bytes`.
  void sample(Scratch& scratch, const Shape& shape) const {
    std::uint8_t* out = scratch.bytes.data();
    for (const auto& part : parts_) {
      std::visit(
          [&](const auto& source) {
            source.sample(scratch, shape, out);
            out += source.size();
          },
          part);
    }
  }

 private:
  static constexpr int kMaxParts = 4;

  std::vector<std::variant<Descriptors, Texture>> parts_;
  int size_ = 0;
};

}  // namespace pdmcore
