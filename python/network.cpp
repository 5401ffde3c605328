// A network's input and its layers, for training and for their comparison with a NumPy twin.
#include "binding.hpp"
#include "parts/network/crop.hpp"
#include "parts/network/judge.hpp"
#include "parts/network/layers.hpp"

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
    for (int y = 0; y < side; ++y) {
      out = std::copy_n(crop.map().at(0, y), side * Crop::kChannels, out);
    }
  }
  return crops;
}

// The output of the layers in `file`, for each crop.
Floats network_outputs(const py::bytes& file, const Bytes& crops) {
  require(crops.ndim() == 4 && crops.shape(1) == crops.shape(2) && crops.shape(1) > 0 &&
              crops.shape(3) == Crop::kChannels,
          "the crops must be (n, side, side, 4)");
  const auto side = static_cast<int>(crops.shape(1));
  const Layers layers(Tensors(ModelFile(as_bytes(file))), side, Crop::kChannels);
  Layers::Activations activations = layers.make_activations();
  ByteMap input(side, Crop::kChannels, Crop::kMean);
  const py::ssize_t cells = layers.output_side();
  Floats outputs({crops.shape(0), cells, cells, py::ssize_t{layers.output_channels()}});
  Deadline none;
  for (py::ssize_t i = 0; i < crops.shape(0); ++i) {
    for (int y = 0; y < side; ++y) {
      std::copy_n(crops.data(i, y), side * Crop::kChannels, input.at(0, y));
    }
    layers.run(input, activations, none);
    std::ranges::copy(activations.output, outputs.mutable_data(i));
  }
  return outputs;
}

}  // namespace

void bind_network(py::module_& module) {
  module.attr("CROP_CHANNELS") = Crop::kChannels;
  module.attr("CROP_MEAN") = Crop::kMean;
  module.attr("CROP_DEVIATION") = Crop::kDeviation;
  module.attr("NETWORK_CUES") = py::tuple(py::cast(NetworkJudge::kCueNames));
  module.def("network_crops", network_crops, "images"_a, "planes"_a);
  module.def("network_outputs", network_outputs, "file"_a, "crops"_a);
}

}  // namespace pdmcore::binding
