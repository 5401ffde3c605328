// The only place that knows earlier format versions. Everything else reads the current one.
#pragma once

#include "model_file/tensor.hpp"

namespace pdmcore {

inline constexpr std::uint32_t kFormatVersion = 3;

/// The tensors of a version 1 file under version 2's names. Where today's parts read a tensor that
/// version 1 lacks, it is added, with the value that keeps version 1's behaviour.
TensorTable upgrade_from_version_1(const TensorTable& tensors);

/// The same from version 2 to version 3, in which a network's layers became a list of operations.
TensorTable upgrade_from_version_2(const TensorTable& tensors);

}  // namespace pdmcore
