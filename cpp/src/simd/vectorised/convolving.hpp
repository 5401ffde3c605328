// A network's convolution, 2×2 pixels by as many channels as the registers hold.
#pragma once

#include "simd/kernels.hpp"
#include "simd/vectors/broad.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

constexpr int kTilePixels = 4;
// Of channels. More sums would leave too few registers for the weights.
constexpr int kMostTileVectors = (kVectorRegisters >= 16 ? 2 : 1) * kBroadVectors;

// The sums of one tile.
struct Tile {
  alignas(64) std::int32_t sums[kTilePixels][kMostTileVectors * kLanes];
};

// Sums the tile whose first window begins at `row`, for kVectors × kLanes channels.
template <int kVectors>
PDMCORE_NOINLINE void sum_tile(const Convolution& layer, const std::uint8_t* row,
                               const std::int8_t* weights, Tile& tile) {
  constexpr int kBroads = (kVectors + kBroadVectors - 1) / kBroadVectors;
  const std::ptrdiff_t across = layer.step_across;
  const std::ptrdiff_t down = layer.step_down;
  const std::ptrdiff_t reads[kTilePixels] = {0, across, down, down + across};
  Broad sums[kTilePixels * kBroads];
  PDMCORE_UNROLL(8)
  for (Broad& sum : sums) sum = splat_broad32(0);
  // A window is never empty. Loops that could be would make compilers copy the sums at each turn.
  int rows = layer.window_rows;
  do {
    const std::uint8_t* at = row;
    do {
      PDMCORE_UNROLL(8)
      for (int i = 0; i < kTilePixels * kBroads; ++i) {
        const int first = i % kBroads * kBroadVectors;
        sums[i] =
            add_broad_products(sums[i], splat_broad32(read32(at + reads[i / kBroads])),
                               load_broad(weights + sizeof(Vector) * first, kVectors - first));
      }
      weights += layer.channels * kBytesAtOnce;
      at += kBytesAtOnce;
    } while (at != row + layer.window_bytes);
    row += layer.input_stride;
  } while (--rows > 0);
  PDMCORE_UNROLL(8)
  for (int i = 0; i < kTilePixels * kBroads; ++i) {
    store_broad(&tile.sums[i / kBroads][i % kBroads * kBroadVectors * kLanes], sums[i]);
  }
}

// Writes kLanes channels, from `lane` on in the tile and from `channel` on in the layer. The tile's
// pixels lie at these offsets in the output.
PDMCORE_INLINE void finish_tile(const Convolution& layer, const Tile& tile, int lane,
                                const int (&places)[kTilePixels], int channel) {
  const Floats scales = load_floats(layer.scales + channel);
  const Floats offsets = load_floats(layer.offsets + channel);
  const auto value = [&](int pixel) {
    return add(multiply(to_floats(load(&tile.sums[pixel][lane])), scales), offsets);
  };
  if (layer.floats != nullptr) {
    for (int pixel = 0; pixel < kTilePixels; ++pixel) {
      store_floats(layer.floats + places[pixel] + channel, value(pixel));
    }
    return;
  }
  const auto whole = [&](int pixel) {
    return rounded(at_most(value(pixel), splat_floats(kMaxFeature)));
  };
  // Narrowing to bytes turns negative values into 0.
  const Vector bytes =
      zip_halves32(narrow16(narrow32(whole(0), whole(1)), narrow32(whole(2), whole(3))));
  std::uint8_t* out = layer.bytes + channel;
  store_first64(out + places[0], low(bytes));
  store_last64(out + places[1], low(bytes));
  store_first64(out + places[2], high(bytes));
  store_last64(out + places[3], high(bytes));
}

// Convolves `vectors` × kLanes channels from `channel` on, but no more than kVectors × kLanes.
template <int kVectors>
PDMCORE_FLATTEN void convolve_channels(const Convolution& shared, int channel, int vectors) {
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) return convolve_channels<kVectors - 1>(shared, channel, vectors);
  }
  const Convolution layer = shared;  // a copy, which the output's bytes cannot alias
  Tile tile;
  for (int y = layer.first_row; y < layer.end_row; y += 2) {
    for (int x = 0; x < layer.side; x += 2) {
      sum_tile<kVectors>(shared, layer.input + y * layer.step_down + x * layer.step_across,
                         layer.weights + channel * kBytesAtOnce, tile);
      const int corner = y * layer.output_stride + x * layer.channels;
      const int below = corner + layer.output_stride;
      const int places[kTilePixels] = {corner, corner + layer.channels, below,
                                       below + layer.channels};
      for (int lane = 0; lane < kVectors * kLanes; lane += kLanes) {
        finish_tile(layer, tile, lane, places, channel + lane);
      }
    }
  }
}

void convolve(const Convolution& layer) {
  const int end = layer.end_channel;
  for (int channel = layer.first_channel; channel < end; channel += kMostTileVectors * kLanes) {
    convolve_channels<kMostTileVectors>(layer, channel, (end - channel) / kLanes);
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
