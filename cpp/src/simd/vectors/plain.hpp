// Floats in plain C++, so that the float kernels also build with no vector instructions.
#pragma once

#include "base/hints.hpp"
#include "simd/kernels.hpp"

namespace pdmcore {
namespace {

struct Floats {
  float lane[kLanes];
};

inline constexpr int kVectorRegisters = 8;

template <typename Lane>
PDMCORE_INLINE Floats each_lane(Lane value) {
  Floats result;
  for (int i = 0; i < kLanes; ++i) result.lane[i] = value(i);
  return result;
}

inline Floats load_floats(const float* from) {
  return each_lane([=](int i) { return from[i]; });
}
inline void store_floats(float* to, const Floats& a) {
  for (int i = 0; i < kLanes; ++i) to[i] = a.lane[i];
}
inline Floats splat_floats(float value) {
  return each_lane([=](int /*i*/) { return value; });
}
inline Floats add(const Floats& a, const Floats& b) {
  return each_lane([&](int i) { return a.lane[i] + b.lane[i]; });
}
inline Floats multiply(const Floats& a, const Floats& b) {
  return each_lane([&](int i) { return a.lane[i] * b.lane[i]; });
}
inline Floats multiply_add(const Floats& a, const Floats& b, const Floats& c) {
  return add(multiply(a, b), c);
}

}  // namespace
}  // namespace pdmcore
