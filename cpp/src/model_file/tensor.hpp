// A model file's tensors, by name.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pdmcore {

struct Tensor {
  std::string_view type;  ///< as safetensors names it: "F32", "I8" and so on
  std::vector<std::uint64_t> dimensions;
  std::string_view bytes;
  /// Holds `bytes` for a tensor that an upgrade made. Otherwise they lie in the file.
  std::shared_ptr<const std::string> storage{};
};

using TensorTable = std::map<std::string, Tensor, std::less<>>;

}  // namespace pdmcore
