// The JSON header of a safetensors file.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pdmcore {

struct TensorEntry {
  std::string_view type;
  std::vector<std::uint64_t> shape;
  std::vector<std::uint64_t> offsets;
};

/// Strings are views of the text, with their escapes left as they are.
struct Header {
  std::map<std::string_view, std::string_view> metadata;
  std::map<std::string_view, TensorEntry> tensors;
};

/// Accepts just the nesting that the format has, so it needs no recursion. Throws Error.
Header parse_header(std::string_view text);

[[noreturn]] void reject_model(const std::string& message);
[[noreturn]] void damaged(const std::string& detail);
/// For something in a sound file that this release does not know. `what` is, say, "a tensor".
[[noreturn]] void too_new(const std::string& what, std::string_view name);

}  // namespace pdmcore
