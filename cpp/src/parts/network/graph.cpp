#include "parts/network/graph.hpp"

#include <array>
#include <numeric>

#include "parts/network/crop.hpp"

namespace pdmcore {
namespace {

// Far above what trains on a processor, and low enough that no sum or size can overflow.
constexpr int kMaxOperations = 256;
constexpr int kMaxWindow = 6;
constexpr int kMaxStride = 4;
constexpr int kMaxHiddenChannels = 256;
constexpr int kMaxHeadChannels = round_up(2 * limits::kPoints, kLanes);
constexpr std::size_t kMaxValues = std::size_t{1} << 27;
// The index of the map that the caller gives.
constexpr int kImage = -1;
// Under a deadline, a layer is computed in pieces of this size, which take a few microseconds.
constexpr int kPieceRows = 2;
constexpr int kPieceChannels = 32;

void add_lanes(const std::uint8_t* first, const std::uint8_t* second, std::uint8_t* out) {
  std::array<std::uint8_t, kLanes> sums{};
  for (int i = 0; i < kLanes; ++i) {
    sums[i] = std::min<std::uint8_t>(first[i] + second[i], kMaxFeature);
  }
  std::ranges::copy(sums, out);
}

void add_enlarged(const ByteMap& large, const ByteMap& small, ByteMap& sum) {
  const int factor = large.side() / small.side();
  const int channels = large.channels();
  for (int y = 0; y < large.side(); ++y) {
    const std::uint8_t* own = large.at(0, y);
    const std::uint8_t* added = small.at(0, y / factor);
    std::uint8_t* out = sum.at(0, y);
    for (int x = small.side(); x > 0; --x, added += channels) {
      for (int copy = 0; copy < factor; ++copy, own += channels, out += channels) {
        for (int at = 0; at < channels; at += kLanes) add_lanes(own + at, added + at, out + at);
      }
    }
  }
}

// From the file's (channels, window values) to the layout that `Convolution` describes.
Buffer<std::int8_t> interleaved(std::span<const std::int8_t> stored, int channels) {
  const int size = static_cast<int>(stored.size()) / channels;
  Buffer<std::int8_t> weights(stored.size());
  for (int channel = 0; channel < channels; ++channel) {
    for (int i = 0; i < size; i += kBytesAtOnce) {
      std::copy_n(&stored[channel * size + i], kBytesAtOnce,
                  &weights[i * channels + channel * kBytesAtOnce]);
    }
  }
  return weights;
}

// The weights of a crop's first channel, with each row of a window padded by zeros. The other
// channels of a grey crop are constant, so what they would add goes into the offsets.
std::vector<std::int8_t> for_grey(std::span<const std::int8_t> stored, int window,
                                  std::span<const float> scales, std::span<float> offsets) {
  const int padded = round_up(window, kBytesAtOnce);
  std::vector<std::int8_t> weights(scales.size() * window * padded);
  const std::int8_t* pixel = stored.data();
  for (std::size_t output = 0; output < scales.size(); ++output) {
    int others = 0;
    for (int i = 0; i < window * window; ++i, pixel += Crop::kChannels) {
      weights[(output * window + i / window) * padded + i % window] = pixel[0];
      others = std::accumulate(pixel + 1, pixel + Crop::kChannels, others);
    }
    offsets[output] += scales[output] * static_cast<float>(others * Crop::kMean);
  }
  return weights;
}

}  // namespace

Graph::Graph(const Tensors& tensors, int side, int planes) {
  maps_["image"] = {.index = kImage, .side = side, .channels = Crop::channels_for(planes)};
  for (const Tensors& operation : tensors.list("operations", 1, kMaxOperations)) {
    if (operation.has("convolution")) {
      operations_.emplace_back(read_convolution(operation.group("convolution")));
    } else if (operation.has("sum")) {
      operations_.emplace_back(read_sum(operation.group("sum")));
    } else {
      operation.refuse_kind();
    }
  }
}

Graph::Map Graph::read_input(const Tensors& tensors, const char* field) const {
  const auto found = maps_.find(tensors.text(field));
  if (found == maps_.end()) tensors.fail(field, "names no earlier map");
  if (found->second.is_head) tensors.fail(field, "names a head");
  return found->second;
}

Graph::Map Graph::add_output(const Tensors& tensors, int side, int channels, bool is_head) {
  std::vector<Map>& maps = is_head ? heads_ : hidden_;
  maps.push_back({static_cast<int>(maps.size()), side, channels, is_head});
  if (!maps_.emplace(tensors.text("output"), maps.back()).second) {
    tensors.fail("output", "is the name of an earlier map");
  }
  values_ += static_cast<std::size_t>(side) * side * channels;
  if (values_ > kMaxValues) tensors.fail("output", "makes the network too large");
  return maps.back();
}

Graph::Filter Graph::read_convolution(const Tensors& tensors) {
  const Map input = read_input(tensors, "input");
  const bool is_head = tensors.integer("is_head", 0, 1) == 1;
  const int window = tensors.integer("window", 1, kMaxWindow);
  const int stride = tensors.integer("stride", 1, kMaxStride);
  const int side = input.side / stride;
  const int channels =
      tensors.length("scales", kLanes, is_head ? kMaxHeadChannels : kMaxHiddenChannels);
  if (channels % kLanes != 0) tensors.fail("scales", "must be a multiple of 8 in number");
  if (side * stride != input.side || side % 2 != 0) {
    tensors.fail("stride", "must leave an even number of pixels");
  }
  if (window < stride || window > stride + 2 * ByteMap::kBorder) {
    tensors.fail("window", "does not suit the stride");
  }
  const int stored_channels = input.index == kImage ? Crop::kChannels : input.channels;
  auto weights = tensors.bytes("weights", {channels, window, window, stored_channels});
  const std::vector<float> scales = tensors.floats("scales", {channels});
  std::vector<float> offsets = tensors.floats("offsets", {channels});
  std::vector<std::int8_t> grey;
  if (input.channels < stored_channels) weights = grey = for_grey(weights, window, scales, offsets);
  return {.input = input,
          .output = add_output(tensors, side, channels, is_head),
          .window = window,
          .stride = stride,
          .weights = interleaved(weights, channels),
          .scales = scales,
          .offsets = offsets};
}

Graph::Sum Graph::read_sum(const Tensors& tensors) {
  const Map input = read_input(tensors, "input");
  const Map addend = read_input(tensors, "addend");
  if (input.index == kImage) tensors.fail("input", "must be a hidden map");
  if (addend.channels != input.channels || input.side % addend.side != 0) {
    tensors.fail("addend", "names a map of another size");
  }
  return {input, addend, add_output(tensors, input.side, input.channels, false)};
}

std::optional<Graph::Map> Graph::head(const std::string& name) const {
  const auto found = maps_.find(name);
  if (found == maps_.end() || !found->second.is_head) return std::nullopt;
  return found->second;
}

float Graph::products() const {
  float total = 0;
  for (const auto& operation : operations_) {
    if (const auto* filter = std::get_if<Filter>(&operation)) {
      const int side = filter->output.side;
      total += static_cast<float>(filter->weights.size()) * static_cast<float>(side * side);
    }
  }
  return total;
}

Graph::Activations Graph::make_activations() const {
  Activations activations;
  for (const Map& map : hidden_) activations.hidden.emplace_back(map.side, map.channels, 0);
  for (const Map& map : heads_) activations.heads.emplace_back(map.side * map.side * map.channels);
  return activations;
}

bool Graph::Filter::run(const ByteMap& from, Activations& activations, Deadline& deadline) const {
  const int padding = (window - stride + 1) / 2;
  Convolution convolution{.input = from.at(-padding, -padding),
                          .input_stride = from.stride(),
                          .window_rows = window,
                          .window_bytes = round_up(window * from.channels(), kBytesAtOnce),
                          .step_across = stride * from.channels(),
                          .step_down = stride * from.stride(),
                          .weights = weights.data(),
                          .scales = scales.data(),
                          .offsets = offsets.data(),
                          .channels = output.channels,
                          .side = output.side,
                          .output_stride = output.side * output.channels,
                          .bytes = nullptr,
                          .floats = nullptr,
                          .first_row = 0,
                          .end_row = output.side,
                          .first_channel = 0,
                          .end_channel = output.channels};
  if (output.is_head) {
    convolution.floats = activations.heads[output.index].data();
  } else {
    convolution.bytes = activations.hidden[output.index].at(0, 0);
    convolution.output_stride = activations.hidden[output.index].stride();
  }
  if (!deadline.is_set()) {
    active_kernels().convolve(convolution);
    return true;
  }
  const int strips = output.side / kPieceRows;
  for (int& piece = activations.next_piece; piece / strips * kPieceChannels < output.channels;
       ++piece) {
    if (deadline.passed()) return false;
    convolution.first_row = piece % strips * kPieceRows;
    convolution.end_row = convolution.first_row + kPieceRows;
    convolution.first_channel = piece / strips * kPieceChannels;
    convolution.end_channel = std::min(convolution.first_channel + kPieceChannels, output.channels);
    active_kernels().convolve(convolution);
  }
  return true;
}

bool Graph::run(const ByteMap& image, Activations& activations, Deadline& deadline) const {
  const auto bytes_of = [&](const Map& map) -> const ByteMap& {
    return map.index == kImage ? image : activations.hidden[map.index];
  };
  for (std::size_t& next = activations.next_operation; next < operations_.size(); ++next) {
    if (const auto* filter = std::get_if<Filter>(&operations_[next])) {
      if (!filter->run(bytes_of(filter->input), activations, deadline)) return false;
    } else if (const auto* sum = std::get_if<Sum>(&operations_[next])) {
      add_enlarged(bytes_of(sum->input), bytes_of(sum->addend),
                   activations.hidden[sum->output.index]);
    }
    activations.next_piece = 0;
  }
  activations.next_operation = 0;
  return true;
}

}  // namespace pdmcore
