// What a model file may hold. The reader checks each of these before it allocates.
#pragma once

#include <cstddef>

namespace pdmcore::limits {

inline constexpr std::size_t kFileBytes = std::size_t{1} << 30;
inline constexpr std::size_t kHeaderBytes = std::size_t{1} << 22;
inline constexpr std::size_t kTensors = 4096;
inline constexpr std::size_t kTensorRank = 4;
inline constexpr int kPoints = 1800;
inline constexpr int kModes = 512;
inline constexpr int kAttributes = 64;
/// The bytes of a name.
inline constexpr int kNameLength = 256;
inline constexpr int kSteps = 64;
inline constexpr int kIterations = 100;
inline constexpr int kTexturePixels = 1 << 18;
inline constexpr int kTextureModes = 2048;
inline constexpr int kProfileLength = 129;
/// With features up to 127, this many byte products cannot overflow 32 bits.
inline constexpr int kFeatures = 1 << 17;
/// Any float in a tensor that fitting reads.
inline constexpr float kMagnitude = 1e12F;
/// Samples to a model unit.
inline constexpr float kLeastScale = 0.1F;
inline constexpr float kScale = 1e5F;

}  // namespace pdmcore::limits
