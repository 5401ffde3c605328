#include "parts/experts.hpp"

namespace pdmcore {

Experts::Experts(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : descriptors_(tensors, space, plan),
      weights_(kOutputs * descriptors_.count(), kDescriptorSize,
               tensors.bytes("weights", {descriptors_.count(), kOutputs, kDescriptorSize})),
      gains_(tensors.floats("gains", {descriptors_.count(), kOutputs})),
      biases_(tensors.floats("biases", {descriptors_.count(), kOutputs})),
      workspace_(plan.workspace<Workspace>()) {
  Workspace& work = plan[workspace_];
  make_room(work.sums, weights_.rows());
  make_room(work.responses, descriptors_.count());
}

std::span<const Response> Experts::respond(Scratch& scratch,
                                           std::span<const std::uint8_t> features) const {
  Workspace& work = scratch[workspace_];
  const Kernels& kernels = active_kernels();
  const int count = descriptors_.count();
  for (int i = 0; i < count; ++i) {
    kernels.dot_bytes(weights_.from(kOutputs * i), kOutputs, weights_.size(),
                      &features[i * kDescriptorSize], &work.sums[kOutputs * i]);
  }
  auto* outputs = reinterpret_cast<float*>(work.responses.data());
  for (int i = 0; i < kOutputs * count; ++i) {
    outputs[i] = static_cast<float>(work.sums[i]) * gains_[i] + biases_[i];
  }
  return std::span(work.responses).first(count);
}

float log_mahalanobis(const ShapeSpace& space, const Shape& shape) {
  float squares = 0;
  for (int mode = 0; mode < space.modes(); ++mode) {
    const float deviations = shape.parameters[mode] / space.deviation(mode);
    squares += deviations * deviations;
  }
  return std::log(1 + squares / static_cast<float>(space.modes() + 1));
}

}  // namespace pdmcore
