// A small convolutional network in 8-bit integers.
//
// Each layer reads what the last one left. A layer may *join* an earlier one: its output is
// enlarged to that layer's size and added to it, and the sum is what it leaves.
#pragma once

#include <optional>

#include "base/deadline.hpp"
#include "model_file/tensors.hpp"
#include "parts/network/byte_map.hpp"

namespace pdmcore {

class Layers {
 public:
  /// The memory of one run.
  struct Activations {
    std::vector<ByteMap> hidden;
    Buffer<float> output;  ///< the last layer's, pixel by pixel, with no ReLU
  };

  /// Reads the list "layers", for an input of this size.
  Layers(const Tensors& tensors, int side, int channels);

  [[nodiscard]] int output_side() const { return layers_.back().side; }
  [[nodiscard]] int output_channels() const { return layers_.back().channels; }
  /// The multiply-adds of one run.
  [[nodiscard]] float products() const;
  [[nodiscard]] Activations make_activations() const;

  /// If the deadline passes, it stops between two layers and the output means nothing.
  void run(const ByteMap& input, Activations& activations, Deadline& deadline) const;

 private:
  struct Layer {
    Layer(const Tensors& tensors, int input_side, int input_channels);
    /// All but the output's place.
    [[nodiscard]] Convolution applied_to(const ByteMap& input) const;

    int window;
    int stride;
    int side;
    int channels;
    Buffer<std::int8_t> weights;
    std::vector<float> scales;
    std::vector<float> offsets;
    std::optional<int> joins;
  };

  std::vector<Layer> layers_;
};

}  // namespace pdmcore
