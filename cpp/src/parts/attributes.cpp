#include "parts/attributes.hpp"

#include <numeric>

#include "parts/kinds.hpp"

namespace pdmcore {

Attributes::Attributes(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan,
                       const Experts& experts)
    : experts_(&experts), findings_(plan.workspace<Findings>()) {
  const int size = experts.descriptors().size();
  const int inputs = space.modes() + static_cast<int>(kPoseInputs.size());
  for (const Tensors& one : tensors.list("attributes", 1, limits::kAttributes)) {
    std::string name = one.text("name");
    if (std::ranges::count(attributes_, name, &Attribute::name) > 0) {
      one.fail("name", "is that of an earlier attribute");
    }
    attributes_.push_back({.name = std::move(name),
                           .is_chance = one.integer("is_chance", 0, 1) == 1,
                           .mean = one.number("mean", -limits::kMagnitude, limits::kMagnitude),
                           .weights = {2, size, one.bytes("weights", {2, size})},
                           .gains = one.floats("gains", {2}),
                           .shape_weights = read_matrix(one, "shape_weights", 2, inputs)});
  }
  const auto from_steps = std::ssize(plan[findings_].attributes);
  if (from_steps != 0 && from_steps != count()) {
    tensors.fail("attributes", "are not as many as the network gives");
  }
}

void Attributes::estimate(Scratch& scratch, const Shape& shape, std::span<float> values) const {
  const int row = shape.pose.mirrored ? 1 : 0;
  const int modes = scratch.space.modes();
  for (int index = 0; index < count(); ++index) {
    const Attribute& own = attributes_[index];
    std::array<std::int32_t, 4> sums{};  // The kernel writes whole groups of four rows.
    active_kernels().dot_bytes(own.weights.from(0), own.weights.rows(), own.weights.size(),
                               experts_->descriptors().last_features(scratch).data(), sums.data());
    const std::vector<float>& from_steps = scratch[findings_].attributes;
    const Pose& pose = shape.pose;
    const std::array<float, kPoseInputs.size()> inputs{
        pose.angle(), pose.a / pose.scale(), pose.b / pose.scale(),
        from_steps.empty() ? 0 : from_steps[index], 1};
    const float* weights = own.shape_weights.row(row);
    float value = own.gains[row] * static_cast<float>(sums[row]);
    value = std::inner_product(weights, weights + modes, shape.parameters.begin(), value);
    value = std::inner_product(inputs.begin(), inputs.end(), weights + modes, value);
    value = bounded(value, -limits::kMagnitude, limits::kMagnitude);
    values[index] = own.is_chance ? sigmoid(value) : value;
  }
}

void Attributes::guess(std::span<float> values) const {
  std::ranges::transform(attributes_, values.begin(), &Attribute::mean);
}

}  // namespace pdmcore
