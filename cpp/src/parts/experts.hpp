// Local experts: four linear functions of each landmark's own descriptor.
#pragma once

#include "parts/descriptors.hpp"

namespace pdmcore {

/// What one landmark's descriptor says about it.
struct Response {
  Point offset;        ///< to where the landmark seems to be, in model units
  float match = 0;     ///< the log odds that this is the landmark's part of the object
  float occluded = 0;  ///< the log odds that something hides it
};

class Experts {
 public:
  Experts(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan);

  [[nodiscard]] const Descriptors& descriptors() const { return descriptors_; }
  /// One response for each descriptor in `features`, valid until any experts next respond.
  std::span<const Response> respond(Scratch& scratch, std::span<const std::uint8_t> features) const;
  /// What `respond` gave when it was last called with this scratch.
  [[nodiscard]] std::span<const Response> last_responses(Scratch& scratch) const {
    return std::span(scratch[workspace_].responses).first(descriptors_.count());
  }

 private:
  static constexpr int kOutputs = sizeof(Response) / sizeof(float);

  struct Workspace {
    Buffer<std::int32_t> sums;
    Buffer<Response> responses;
  };

  Descriptors descriptors_;
  ByteMatrix weights_;
  std::vector<float> gains_;
  std::vector<float> biases_;
  WorkspaceKey<Workspace> workspace_;
};

/// How unlikely a shape is. The logarithm keeps one wild shape from outweighing what experts say.
float log_mahalanobis(const ShapeSpace& space, const Shape& shape);

}  // namespace pdmcore
