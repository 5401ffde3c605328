#include "model_file/upgrade.hpp"

#include <cstring>

#include "model_file/header.hpp"

namespace pdmcore {
namespace {

std::string with_kind(const std::string& name, std::size_t group_end, std::string_view kind) {
  return name.substr(0, group_end) + std::string(kind) + "." + name.substr(group_end);
}

// Version 1 had one kind of judge and one of detector, and only a texture had triangles.
std::string current_name(const std::string& name, const TensorTable& tensors) {
  constexpr std::string_view kJudge = "judge.";
  constexpr std::string_view kDetector = "detector.";
  constexpr std::string_view kFeatures = "features.";
  if (name.starts_with(kJudge)) return with_kind(name, kJudge.size(), "linear");
  if (name.starts_with(kDetector)) return with_kind(name, kDetector.size(), "template");
  const std::size_t features = name.find(kFeatures);
  if (features == std::string::npos) return name;
  const std::size_t group_end = features + kFeatures.size();
  const bool is_texture = tensors.contains(name.substr(0, group_end) + "triangles");
  return with_kind(name, group_end, is_texture ? "texture" : "descriptors");
}

Tensor made(std::string_view type, std::vector<std::uint64_t> dimensions, std::string bytes) {
  auto storage = std::make_shared<const std::string>(std::move(bytes));
  return {.type = type, .dimensions = std::move(dimensions), .bytes = *storage, .storage = storage};
}

Tensor text(const std::string& name) { return made("U8", {name.size()}, name); }

template <typename Number>
Tensor number(std::string_view type, Number value) {
  return made(type, {}, std::string(reinterpret_cast<const char*>(&value), sizeof value));
}

// Moves the tensors whose names start with `from`.
void rename_group(TensorTable& tensors, const std::string& from, const std::string& to) {
  for (auto at = tensors.lower_bound(from); at != tensors.end() && at->first.starts_with(from);
       at = tensors.lower_bound(from)) {
    auto node = tensors.extract(at);
    node.key() = to + node.key().substr(from.size());
    tensors.insert(std::move(node));
  }
}

// Takes out a layer's "joins", which must be the index of one of `count` earlier layers.
std::size_t take_join(TensorTable& tensors, const std::string& name, std::size_t count) {
  const Tensor joins = tensors.extract(name).mapped();
  std::uint32_t index = UINT32_MAX;
  if (joins.type == "I32" && joins.dimensions.empty()) {
    std::memcpy(&index, joins.bytes.data(), sizeof index);
  }
  if (index >= count) damaged("a layer joins one that does not come before it");
  return index;
}

// Each layer of version 2 read what the last one left. One that *joined* an earlier layer added its
// output to that layer's, and the sum then stood for the earlier layer.
void layers_to_operations(TensorTable& tensors, const std::string& network,
                          const std::string& head) {
  std::vector<std::string> outputs;
  std::string latest = "image";
  int count = 0;
  const auto next_operation = [&](const char* kind) {
    return network + "operations." + std::to_string(count++) + "." + kind + ".";
  };
  const auto layer = [&](std::size_t at) { return network + "layers." + std::to_string(at) + "."; };
  for (std::size_t index = 0; tensors.contains(layer(index) + "weights"); ++index) {
    const bool is_last = !tensors.contains(layer(index + 1) + "weights");
    const std::string convolution = next_operation("convolution");
    rename_group(tensors, layer(index), convolution);
    tensors[convolution + "input"] = text(latest);
    latest = is_last ? head : "layer " + std::to_string(index);
    outputs.push_back(latest);
    tensors[convolution + "output"] = text(latest);
    tensors[convolution + "is_head"] = number<std::int32_t>("I32", is_last ? 1 : 0);
    if (is_last || !tensors.contains(convolution + "joins")) continue;

    std::string& earlier = outputs[take_join(tensors, convolution + "joins", index)];
    const std::string sum = next_operation("sum");
    tensors[sum + "input"] = text(earlier);
    tensors[sum + "addend"] = text(latest);
    earlier = latest = "sum " + std::to_string(index);
    tensors[sum + "output"] = text(latest);
  }
}

}  // namespace

TensorTable upgrade_from_version_1(const TensorTable& tensors) {
  TensorTable upgraded;
  for (const auto& [name, tensor] : tensors) upgraded[current_name(name, tensors)] = tensor;
  // Version 1 read two source rows for each row of a large object's levels.
  upgraded["both_rows"] = number<std::int32_t>("I32", 1);
  return upgraded;
}

TensorTable upgrade_from_version_2(const TensorTable& tensors) {
  constexpr std::string_view kFirstLayer = "layers.0.weights";
  TensorTable upgraded = tensors;
  upgraded["sizes_from_largest"] = number<std::int32_t>("I32", 1);
  for (const auto& [name, tensor] : tensors) {
    if (!name.ends_with(kFirstLayer)) continue;
    const std::string network = name.substr(0, name.size() - kFirstLayer.size());
    if (network == "detector.network.") {
      layers_to_operations(upgraded, network, "cells");
    } else if (network.starts_with("steps.")) {
      layers_to_operations(upgraded, network, "points");
      upgraded[network + "least_variance"] = number("F32", 0.01F);
      upgraded[network + "slack"] = number("F32", 0.0F);
    }
  }
  return upgraded;
}

}  // namespace pdmcore
