#include "model_file/upgrade.hpp"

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

}  // namespace

TensorTable upgrade_from_version_1(const TensorTable& tensors) {
  TensorTable upgraded;
  for (const auto& [name, tensor] : tensors) upgraded[current_name(name, tensors)] = tensor;
  // Version 1 read two source rows for each row of a large object's levels.
  upgraded["both_rows"] = {.type = "I32", .dimensions = {}, .bytes = {"\1\0\0\0", 4}};
  return upgraded;
}

}  // namespace pdmcore
