// The model file: the safetensors layout, with a format version and a checksum in its metadata.
#pragma once

#include <cstddef>
#include <span>

#include "model_file/header.hpp"
#include "model_file/tensor.hpp"

namespace pdmcore {

/// A file whose version, checksum and layout have been checked. It views the bytes it was given.
class ModelFile {
 public:
  /// Throws Error if the file is damaged or comes from a newer release.
  explicit ModelFile(std::span<const std::byte> bytes);

  /// Empty if there is no such entry. JSON's escapes are left as they are.
  [[nodiscard]] std::string_view metadata(std::string_view key) const;
  /// The kind of model. Throws Error if this release does not know it.
  [[nodiscard]] std::string_view kind() const;
  /// As the current format version has them, whichever version the file is in.
  [[nodiscard]] const TensorTable& tensors() const { return tensors_; }

 private:
  void check_sum(std::string_view file) const;

  std::map<std::string_view, std::string_view> metadata_;
  TensorTable tensors_;
};

}  // namespace pdmcore
