// The model file: the safetensors layout, with a format version and a checksum in its metadata.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>

#include "model_file/header.hpp"
#include "model_file/limits.hpp"
#include "simd/matrix.hpp"

namespace pdmcore {

inline constexpr int kFormatVersion = 1;

/// A file whose version, checksum and layout have been checked. It views the bytes it was given.
class ModelFile {
 public:
  explicit ModelFile(std::span<const std::byte> bytes);
  [[nodiscard]] std::string_view metadata(std::string_view key) const;

 private:
  friend class Tensors;
  void check_layout() const;
  void check_sum(std::string_view file) const;

  Header header_;
  std::string_view data_;
};

/// The tensors whose names start alike. Every read checks the type, the shape and the values, and
/// throws Error if one is wrong.
class Tensors {
 public:
  using Shape = std::initializer_list<int>;

  explicit Tensors(const ModelFile& file, std::string prefix = "")
      : file_(&file), prefix_(std::move(prefix)) {}

  /// Whether there is a tensor or a group of this name.
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] Tensors group(const std::string& name) const {
    return Tensors(*file_, prefix_ + name + ".");
  }
  /// The groups name.0, name.1 and so on, of which there must be from `least` to `most`.
  [[nodiscard]] std::vector<Tensors> list(const std::string& name, int least, int most) const;

  /// The length of a tensor's first axis.
  [[nodiscard]] int length(const std::string& name, int least, int most) const;

  [[nodiscard]] std::vector<float> floats(const std::string& name, Shape shape,
                                          float least = -limits::kMagnitude,
                                          float most = limits::kMagnitude) const;
  [[nodiscard]] std::vector<std::int32_t> integers(const std::string& name, Shape shape, int least,
                                                   int most) const;
  [[nodiscard]] std::span<const std::int8_t> bytes(const std::string& name, Shape shape) const;

  [[nodiscard]] float number(const std::string& name, float least, float most) const {
    return floats(name, {}, least, most)[0];
  }
  [[nodiscard]] int integer(const std::string& name, int least, int most) const {
    return integers(name, {}, least, most)[0];
  }
  [[nodiscard]] Matrix matrix(const std::string& name, int rows, int columns) const {
    return {rows, columns, floats(name, {rows, columns})};
  }

  [[noreturn]] void fail(const std::string& name, const std::string& problem) const;

 private:
  [[nodiscard]] const TensorEntry& entry(const std::string& name) const;
  [[nodiscard]] std::string_view raw(const std::string& name, std::string_view type,
                                     Shape shape) const;
  template <typename Stored, typename Value>
  std::vector<Value> read(const std::string& name, std::string_view type, Shape shape, Value least,
                          Value most) const;

  const ModelFile* file_;
  std::string prefix_;
};

}  // namespace pdmcore
