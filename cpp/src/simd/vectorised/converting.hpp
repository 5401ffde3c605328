// Turning deep pixels into bytes.
#pragma once

#include "simd/plain_converting.hpp"
#include "simd/vectors/vector.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

constexpr int kConvertedAtOnce = 32;
// Rows are too short for the processor's own prefetcher, so they are asked for this early.
constexpr int kRowsAhead = 3;

// `bytes(from)` converts kConvertedAtOnce values of kSize bytes.
template <int kSize, typename Bytes>
PDMCORE_INLINE void convert_with(const Conversion& shared, Bytes bytes) {
  const Conversion job = shared;  // a copy, which the output's bytes cannot alias
  for (int row = 0; row < job.rows; ++row) {
    const std::uint8_t* values = job.values + row * job.row_step;
    std::uint8_t* out = job.out + row * job.out_stride;
    const auto convert_from = [&](std::ptrdiff_t i) {
      for (int k = 0; k < kConvertedAtOnce * kSize; k += kCacheLine) {
        prefetch_at(values + kSize * i, kRowsAhead * job.row_step + k);
      }
      store(out + i, bytes(values + kSize * i));
    };
    const int last = job.count - kConvertedAtOnce;
    for (int i = 0; i < last; i += kConvertedAtOnce) convert_from(i);
    convert_from(last);
  }
}

PDMCORE_FLATTEN void convert_words(const Conversion& job, const WordScale& scale) {
  const Vector flip = splat16(scale.flip);
  const Vector black = splat16(scale.black);
  const Vector gain = splat16(scale.gain);
  const auto sixteen = [&](const std::uint8_t* from) {
    const Vector above = subtract_saturated16(bits_xor(load(from), flip), black);
    return mean16(multiply_high16(above, gain), zeros());
  };
  convert_with<sizeof(std::uint16_t)>(job, [&](const std::uint8_t* from) {
    return zip_halves64(narrow16(sixteen(from), sixteen(from + sizeof(Vector))));
  });
}

PDMCORE_FLATTEN void convert_floats(const Conversion& job) {
  const Floats to_black = splat_floats(-static_cast<float>(job.range.black));
  const Floats gain = splat_floats(static_cast<float>(255 / (job.range.white - job.range.black)));
  convert_with<sizeof(float)>(job, [&](const std::uint8_t* from) {
    const auto eight = [&](int i) {
      const Floats values = load_floats(reinterpret_cast<const float*>(from) + i);
      const Floats level = add(multiply(add(values, to_black), gain), splat_floats(0.5F));
      return truncated(at_most(level, splat_floats(255)));
    };
    return zip_halves32(narrow16(narrow32(eight(0), eight(8)), narrow32(eight(16), eight(24))));
  });
}

// Doubles and very narrow ranges of words are left to the compiler to vectorise.
void convert(const Conversion& job) {
  if (job.count >= kConvertedAtOnce) {
    if (const WordScale scale(job.range); scale.gain > 0) return convert_words(job, scale);
    if (job.range.depth == Depth::kFloat32) return convert_floats(job);
  }
  convert_plainly(job);
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
