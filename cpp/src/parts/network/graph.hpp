// A small convolutional network in 8-bit integers, as a list of operations.
//
// Each operation reads maps by name, and writes one new map under a name of its own. The first map
// is called "image". A hidden map holds bytes. A head holds floats, and no operation reads it.
#pragma once

#include <map>
#include <optional>
#include <variant>

#include "base/deadline.hpp"
#include "model_file/tensors.hpp"
#include "parts/network/byte_map.hpp"

namespace pdmcore {

class Graph {
 public:
  /// A map's size, and its place among the hidden maps or among the heads.
  struct Map {
    int index = 0;
    int side = 0;
    int channels = 0;
    bool is_head = false;
  };

  /// The memory of one run.
  struct Activations {
    std::vector<ByteMap> hidden;
    std::vector<Buffer<float>> heads;  ///< each pixel by pixel
    /// Where a run goes on. Both are 0 between runs.
    std::size_t next_operation = 0;
    int next_piece = 0;

    [[nodiscard]] const float* of(const Map& head) const { return heads[head.index].data(); }
  };

  /// Reads the list "operations", for a Crop of this side and so many planes.
  Graph(const Tensors& tensors, int side, int planes);

  /// The head of this name, if there is one.
  [[nodiscard]] std::optional<Map> head(const std::string& name) const;
  /// The multiply-adds of one run.
  [[nodiscard]] float products() const;
  [[nodiscard]] Activations make_activations() const;

  /// Returns false if the deadline passes first. The next call then goes on from where it stopped.
  bool run(const ByteMap& image, Activations& activations, Deadline& deadline) const;

 private:
  /// Ends in a ReLU, unless its output is a head.
  struct Filter {
    Map input;
    Map output;
    int window = 1;
    int stride = 1;
    Buffer<std::int8_t> weights{};
    std::vector<float> scales{};
    std::vector<float> offsets{};

    bool run(const ByteMap& from, Activations& activations, Deadline& deadline) const;
  };

  /// The addend is first enlarged to the input's size.
  struct Sum {
    Map input;
    Map addend;
    Map output;
  };

  Filter read_convolution(const Tensors& tensors);
  Sum read_sum(const Tensors& tensors);
  [[nodiscard]] Map read_input(const Tensors& tensors, const char* field) const;
  Map add_output(const Tensors& tensors, int side, int channels, bool is_head);

  std::vector<std::variant<Filter, Sum>> operations_;
  std::map<std::string, Map> maps_;
  std::vector<Map> hidden_;
  std::vector<Map> heads_;
  std::size_t values_ = 0;  ///< in all the maps
};

}  // namespace pdmcore
