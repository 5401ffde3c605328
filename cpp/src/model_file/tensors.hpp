// Checked reading of a model file's tensors. docs/reference/model-file.md lists them.
#pragma once

#include <initializer_list>
#include <set>

#include "model_file/limits.hpp"
#include "model_file/model_file.hpp"

namespace pdmcore {

/// The tensors whose names start alike. Every read checks the type, the dimensions and the values,
/// and throws Error if one is wrong. The file must outlive this and its groups.
class Tensors {
 public:
  using Dimensions = std::initializer_list<int>;

  /// All the tensors of a file.
  explicit Tensors(const ModelFile& file);

  /// Whether there is a tensor or a group of this name.
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] Tensors group(const std::string& name) const;
  /// The groups name.0, name.1 and so on, of which there must be from `least` to `most`.
  [[nodiscard]] std::vector<Tensors> list(const std::string& name, int least, int most) const;

  /// The length of a tensor's first axis.
  [[nodiscard]] int length(const std::string& name, int least, int most) const;

  [[nodiscard]] std::vector<float> floats(const std::string& name, Dimensions dimensions,
                                          float least = -limits::kMagnitude,
                                          float most = limits::kMagnitude) const;
  [[nodiscard]] std::vector<std::int32_t> integers(const std::string& name, Dimensions dimensions,
                                                   int least, int most) const;
  [[nodiscard]] std::span<const std::int8_t> bytes(const std::string& name,
                                                   Dimensions dimensions) const;
  /// A name, which is stored as its bytes in UTF-8.
  [[nodiscard]] std::string text(const std::string& name) const;

  [[nodiscard]] float number(const std::string& name, float least, float most) const {
    return floats(name, {}, least, most)[0];
  }
  [[nodiscard]] int integer(const std::string& name, int least, int most) const {
    return integers(name, {}, least, most)[0];
  }

  /// Notes that these tensors must be there, though only Python reads them.
  void leave_for_python(std::initializer_list<const char*> names) const;
  /// Throws Error if the file has a tensor that was not read through this or any of its groups.
  /// To pass over one would be to run another model than was trained.
  void refuse_unread() const;
  /// Throws Error for a group that holds none of the kinds of part that this release knows.
  [[noreturn]] void refuse_kind() const;
  [[noreturn]] void fail(const std::string& name, const std::string& problem) const;

 private:
  [[nodiscard]] const Tensor& find(const std::string& name) const;
  [[nodiscard]] std::string_view raw(const std::string& name, std::string_view type,
                                     Dimensions dimensions) const;
  template <typename Stored, typename Value>
  std::vector<Value> read(const std::string& name, std::string_view type, Dimensions dimensions,
                          Value least, Value most) const;

  const TensorTable* table_;
  std::shared_ptr<std::set<const Tensor*>> read_;
  std::string prefix_;
};

}  // namespace pdmcore
