#include "parts/network/layers.hpp"

#include <array>

namespace pdmcore {
namespace {

// Far above what trains on a processor, and low enough that no sum or size can overflow.
constexpr int kMaxLayers = 64;
constexpr int kMaxWindow = 6;
constexpr int kMaxStride = 4;
constexpr int kMaxHiddenChannels = 256;
constexpr int kMaxChannels = round_up(2 * limits::kPoints, kLanes);

void add_lanes(const std::uint8_t* from, std::uint8_t* to) {
  std::array<std::uint8_t, kLanes> sums{};
  for (int i = 0; i < kLanes; ++i) sums[i] = std::min<std::uint8_t>(to[i] + from[i], kMaxFeature);
  std::ranges::copy(sums, to);
}

void add_enlarged(const ByteMap& small, ByteMap& large) {
  const int factor = large.side() / small.side();
  const int channels = large.channels();
  for (int y = 0; y < large.side(); ++y) {
    const std::uint8_t* from = small.at(0, y / factor);
    std::uint8_t* to = large.at(0, y);
    for (int x = small.side(); x > 0; --x, from += channels) {
      for (int copy = 0; copy < factor; ++copy, to += channels) {
        for (int first = 0; first < channels; first += kLanes) add_lanes(from + first, to + first);
      }
    }
  }
}

}  // namespace

Layers::Layer::Layer(const Tensors& tensors, int input_side, int input_channels)
    : window(tensors.integer("window", 1, kMaxWindow)),
      stride(tensors.integer("stride", 1, kMaxStride)),
      side(input_side / stride),
      channels(tensors.length("scales", kLanes, kMaxChannels)),
      scales(tensors.floats("scales", {channels})),
      offsets(tensors.floats("offsets", {channels})) {
  if (channels % kLanes != 0) tensors.fail("scales", "must be a multiple of 8 in number");
  if (side * stride != input_side || side % 2 != 0) {
    tensors.fail("stride", "must leave an even number of pixels");
  }
  if (window < stride || window > stride + 2 * ByteMap::kBorder) {
    tensors.fail("window", "does not suit the stride");
  }
  const int size = window * window * input_channels;
  const auto stored = tensors.bytes("weights", {channels, window, window, input_channels});
  weights.resize(stored.size());
  for (int channel = 0; channel < channels; ++channel) {
    for (int i = 0; i < size; i += kBytesAtOnce) {
      std::copy_n(&stored[channel * size + i], kBytesAtOnce,
                  &weights[i * channels + channel * kBytesAtOnce]);
    }
  }
}

Convolution Layers::Layer::applied_to(const ByteMap& input) const {
  const int padding = (window - stride + 1) / 2;
  return {.input = input.at(-padding, -padding),
          .input_stride = input.stride(),
          .window_rows = window,
          .window_bytes = window * input.channels(),
          .step_across = stride * input.channels(),
          .step_down = stride * input.stride(),
          .weights = weights.data(),
          .scales = scales.data(),
          .offsets = offsets.data(),
          .channels = channels,
          .side = side,
          .output_stride = side * channels,
          .bytes = nullptr,
          .floats = nullptr};
}

Layers::Layers(const Tensors& tensors, int side, int channels) {
  const std::vector<Tensors> groups = tensors.list("layers", 2, kMaxLayers);
  for (const Tensors& group : groups) {
    if (channels > kMaxHiddenChannels) group.fail("weights", "have too many inputs");
    Layer layer(group, side, channels);
    side = layer.side;
    channels = layer.channels;
    if (&group != &groups.back() && group.has("joins")) {
      layer.joins = group.integer("joins", 0, static_cast<int>(layers_.size()) - 1);
      const Layer& earlier = layers_[*layer.joins];
      if (earlier.channels != channels || earlier.side % side != 0) {
        group.fail("joins", "names a layer of another size");
      }
      side = earlier.side;
    }
    layers_.push_back(std::move(layer));
  }
}

float Layers::products() const {
  float total = 0;
  for (const Layer& layer : layers_) {
    total += static_cast<float>(layer.weights.size()) * static_cast<float>(layer.side * layer.side);
  }
  return total;
}

Layers::Activations Layers::make_activations() const {
  Activations activations;
  for (const Layer& layer : std::span(layers_).first(layers_.size() - 1)) {
    activations.hidden.emplace_back(layer.side, layer.channels, 0);
  }
  activations.output.resize(static_cast<std::size_t>(output_side()) * output_side() *
                            output_channels());
  return activations;
}

void Layers::run(const ByteMap& input, Activations& activations, Deadline& deadline) const {
  const Kernels& kernels = active_kernels();
  const ByteMap* latest = &input;
  for (std::size_t i = 0; i < activations.hidden.size(); ++i) {
    if (deadline.passed()) return;
    const Layer& layer = layers_[i];
    ByteMap& own = activations.hidden[i];
    Convolution convolution = layer.applied_to(*latest);
    convolution.bytes = own.at(0, 0);
    convolution.output_stride = own.stride();
    kernels.convolve(convolution);
    latest = &own;
    if (layer.joins) {
      add_enlarged(own, activations.hidden[*layer.joins]);
      latest = &activations.hidden[*layer.joins];
    }
  }
  Convolution last = layers_.back().applied_to(*latest);
  last.floats = activations.output.data();
  kernels.convolve(last);
}

}  // namespace pdmcore
