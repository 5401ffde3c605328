// Turning deep pixels into bytes in plain loops, which define what the vector kernel must give.
#pragma once

#include <cstring>

#include "simd/kernels.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// A range of 16-bit values in whole numbers, which take a third of the work that floats do.
struct WordScale {
  int flip = 0;   ///< the bit that turns a signed word into an unsigned one, 32768 more
  int black = 0;  ///< after that flip
  int gain = 0;   ///< to half grey levels, with 16 fractional bits; 0 if words cannot hold it

  explicit WordScale(const ValueRange& range) {
    if (range.depth != Depth::kUint16 && range.depth != Depth::kInt16) return;
    flip = range.depth == Depth::kInt16 ? 32768 : 0;
    const double width = range.white - range.black;
    const double unsigned_black = range.black + flip;
    if (unsigned_black < 0 || unsigned_black > 65535 || width < 511 || width > 65535) return;
    black = static_cast<int>(unsigned_black + 0.5);      // NOLINT(bugprone-incorrect-roundings)
    gain = static_cast<int>(510 * 65536 / width + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  }
};

template <typename Value, typename Level>
void convert_each(const Conversion& shared, Level level) {
  const Conversion job = shared;  // a copy, which the output's bytes cannot alias
  for (int row = 0; row < job.rows; ++row) {
    const std::uint8_t* __restrict values = job.values + row * job.row_step;
    std::uint8_t* __restrict out = job.out + row * job.out_stride;
    for (int i = 0; i < job.count; ++i) {
      Value value;
      std::memcpy(&value, values + sizeof value * i, sizeof value);
      out[i] = static_cast<std::uint8_t>(level(value));
    }
  }
}

template <typename Value, typename Real = float>
void convert_as_reals(const Conversion& job) {
  const auto black = static_cast<Real>(job.range.black);
  const auto gain = static_cast<Real>(255 / (job.range.white - job.range.black));
  convert_each<Value>(job, [=](Value value) {
    const auto level = static_cast<float>((static_cast<Real>(value) - black) * gain) + 0.5F;
    const float positive = level > 0 ? level : 0;  // also turns NaN into 0
    return static_cast<int>(positive < 255 ? positive : 255);
  });
}

void convert_plainly(const Conversion& job) {
  if (const WordScale scale(job.range); scale.gain > 0) {
    return convert_each<std::uint16_t>(job, [=](int word) {
      const int above = (word ^ scale.flip) - scale.black;
      const unsigned halves = static_cast<unsigned>(above > 0 ? above : 0) * scale.gain >> 16;
      return halves < 510 ? (halves + 1) / 2 : 255;
    });
  }
  if (job.range.depth == Depth::kUint16) convert_as_reals<std::uint16_t>(job);
  if (job.range.depth == Depth::kInt16) convert_as_reals<std::int16_t>(job);
  if (job.range.depth == Depth::kFloat32) convert_as_reals<float>(job);
  if (job.range.depth == Depth::kFloat64) convert_as_reals<double, double>(job);
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
