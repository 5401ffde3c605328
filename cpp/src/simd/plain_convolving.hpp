// A network's convolution in plain loops, which defines what the vector kernel must give.
#pragma once

#include "simd/kernels.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// Adding this to a smaller float leaves no bits for its fraction, which rounds it to even.
constexpr float kRounder = 12582912.0F;

void convolve_pixel(const Convolution& layer, const std::uint8_t* window, int channel, int place) {
  // One sum for each weight of a group, so that the inner loop runs straight along the weights.
  constexpr int kGroup = kLanes * kBytesAtOnce;
  std::int32_t sums[kGroup] = {};
  const std::int8_t* weights = layer.weights + channel * kBytesAtOnce;
  for (int row = 0; row < layer.window_rows; ++row, window += layer.input_stride) {
    for (int i = 0; i < layer.window_bytes; i += kBytesAtOnce) {
      std::int16_t inputs[kGroup];
      for (int lane = 0; lane < kGroup; lane += kBytesAtOnce) {
        for (int k = 0; k < kBytesAtOnce; ++k) inputs[lane + k] = window[i + k];
      }
      for (int k = 0; k < kGroup; ++k) sums[k] += static_cast<std::int16_t>(inputs[k] * weights[k]);
      weights += layer.channels * kBytesAtOnce;
    }
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::int32_t* own = sums + lane * kBytesAtOnce;
    const auto sum = static_cast<float>(own[0] + own[1] + own[2] + own[3]);
    const float value = sum * layer.scales[channel + lane] + layer.offsets[channel + lane];
    if (layer.floats != nullptr) {
      layer.floats[place + channel + lane] = value;
    } else {
      const float positive = value > 0 ? value : 0;
      const float kept = positive < kMaxFeature ? positive : kMaxFeature;
      layer.bytes[place + channel + lane] = static_cast<std::uint8_t>(kept + kRounder - kRounder);
    }
  }
}

void convolve(const Convolution& layer) {
  for (int y = layer.first_row; y < layer.end_row; ++y) {
    for (int x = 0; x < layer.side; ++x) {
      const std::uint8_t* window = layer.input + y * layer.step_down + x * layer.step_across;
      const int place = y * layer.output_stride + x * layer.channels;
      for (int channel = layer.first_channel; channel < layer.end_channel; channel += kLanes) {
        convolve_pixel(layer, window, channel, place);
      }
    }
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
