// A network's input, for training, and its heads, for their comparison with what training computes.
#include "binding.hpp"
#include "parts/network/crop.hpp"
#include "parts/network/evidence.hpp"
#include "parts/network/graph.hpp"

namespace pdmcore::binding {
namespace {

using Bytes = Array<std::uint8_t>;

// The crop of the whole of each square BGR picture.
Bytes network_crops(const Bytes& images, int planes) {
  require(images.ndim() == 4 && images.shape(1) == images.shape(2) && images.shape(3) == 3 &&
              images.shape(1) > 0 && images.shape(1) % kLanes == 0 && (planes == 1 || planes == 3),
          "the pictures must be (n, side, side, 3), with a side that is a multiple of 8");
  const auto side = static_cast<int>(images.shape(1));
  Bytes crops({images.shape(0), images.shape(1), images.shape(1), py::ssize_t{Crop::kChannels}});
  std::uint8_t* out = crops.mutable_data();
  const py::gil_scoped_release released;
  Crop crop(side, planes);
  Pyramid pyramid(crop.reach(), planes);
  Deadline none;
  const float middle = static_cast<float>(side - 1) / 2;
  for (py::ssize_t i = 0; i < images.shape(0); ++i) {
    pyramid.look_at(view(images.data(i), side, side, PixelFormat::kBgr));
    crop.sample(pyramid, none, {.a = static_cast<float>(side), .b = 0, .shift = {middle, middle}});
    for (int y = 0; y < side; ++y, out += side * Crop::kChannels) {
      const std::uint8_t* row = crop.map().at(0, y);
      if (planes > 1) {
        std::copy_n(row, side * Crop::kChannels, out);
        continue;
      }
      std::fill_n(out, side * Crop::kChannels, Crop::kMean);
      for (int x = 0; x < side; ++x) out[x * Crop::kChannels] = row[x];
    }
  }
  return crops;
}

// One head of the graph in `file`, for each crop.
Floats network_outputs(const py::bytes& file, const std::string& name, const Bytes& crops) {
  require(crops.ndim() == 4 && crops.shape(1) == crops.shape(2) && crops.shape(1) > 0 &&
              (crops.shape(3) == 1 || crops.shape(3) == Crop::kChannels),
          "the crops must be (n, side, side, 1 or 4)");
  const auto channels = static_cast<int>(crops.shape(3));
  const auto side = static_cast<int>(crops.shape(1));
  const Graph graph(Tensors(ModelFile(as_bytes(file))), side,
                    std::min(channels, Pyramid::kColourPlanes));
  const Graph::Map head = graph.head(name).value_or(Graph::Map{});
  require(head.is_head, "the graph has no such head");
  Graph::Activations activations = graph.make_activations();
  ByteMap input(side, channels, Crop::kMean);
  const py::ssize_t cells = head.side;
  Floats outputs({crops.shape(0), cells, cells, py::ssize_t{head.channels}});
  Deadline none;
  for (py::ssize_t i = 0; i < crops.shape(0); ++i) {
    for (int y = 0; y < side; ++y) {
      std::copy_n(crops.data(i, y), side * channels, input.at(0, y));
    }
    graph.run(input, activations, none);
    std::ranges::copy(activations.heads[head.index], outputs.mutable_data(i));
  }
  return outputs;
}

}  // namespace

void bind_network(py::module_& module) {
  module.attr("CROP_CHANNELS") = Crop::kChannels;
  module.attr("CROP_MEAN") = Crop::kMean;
  module.attr("CROP_DEVIATION") = Crop::kDeviation;
  module.attr("NETWORK_CUES") = static_cast<int>(NetworkEvidence::kCueCount);
  module.def("network_crops", network_crops, "images"_a, "planes"_a);
  module.def("network_outputs", network_outputs, "file"_a, "head"_a, "crops"_a);
}

}  // namespace pdmcore::binding
