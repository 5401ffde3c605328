// Bilinear samples of a plane.
#pragma once

#include <cstring>

#include "simd/avx2/vectors.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// The positions of 16 samples: the even ones, then the odd ones.
struct Positions {
  Vector x[2];
  Vector y[2];
};

// Where 16 samples lie in a plane's memory, and between its pixels.
struct Places {
  alignas(32) std::uint32_t offsets[2][kLanes];
  Vector across;  ///< the fraction f, with 15 bits
  Vector down;    ///< the bytes 64 − f and f
};

// Samples go in batches: first all the addresses, then all the loads. Separate loads beat the
// gather instruction, which is slow on AMD, and on Intel since the Downfall fix.
class Sampler {
 public:
  static constexpr int kBatch = 16;

  explicit Sampler(const Plane& plane)
      : pairs_(plane.pairs),
        last_x_(_mm256_set1_epi32((plane.width - 1) << 16)),
        last_y_(_mm256_set1_epi32((plane.height - 1) << 16)),
        strides_(_mm256_set1_epi32(1 | plane.stride << 16)) {}

  // `next()` gives the next Positions, and `put(i, samples)` takes the i-th vector of samples.
  template <bool kClamp, typename Next, typename Put>
  void sample(int vectors, Next next, Put put) const {
    Places batch[kBatch];
    for (int first = 0; first < vectors; first += kBatch) {
      const int size = vectors - first < kBatch ? vectors - first : kBatch;
      for (int i = 0; i < size; ++i) locate<kClamp>(next(), batch[i]);
      for (int i = 0; i < size; ++i) put(first + i, interpolate(batch[i]));
    }
  }

 private:
  template <bool kClamp>
  void locate(Positions at, Places& out) const {
    for (int k = 0; k < 2; ++k) {
      if constexpr (kClamp) {
        at.x[k] = _mm256_min_epi32(_mm256_max_epi32(at.x[k], _mm256_setzero_si256()), last_x_);
        at.y[k] = _mm256_min_epi32(_mm256_max_epi32(at.y[k], _mm256_setzero_si256()), last_y_);
      }
      store_vector(out.offsets[k], _mm256_madd_epi16(high_words(at.x[k], at.y[k]), strides_));
    }
    out.across = _mm256_srli_epi16(low_words(at.x[0], at.x[1]), 1);
    const Vector down = _mm256_srli_epi16(low_words(at.y[0], at.y[1]), 10);
    out.down =
        _mm256_add_epi16(_mm256_slli_epi16(down, 8), _mm256_sub_epi16(_mm256_set1_epi16(64), down));
  }

  [[nodiscard]] Vector corners(const std::uint32_t* offsets) const {
    const auto at = [&](int i) {
      std::int32_t bits = 0;
      std::memcpy(&bits, pairs_ + offsets[i], sizeof bits);
      return bits;
    };
    const auto four = [&](int i) {
      const __m128i two = _mm_insert_epi32(_mm_cvtsi32_si128(at(i)), at(i + 1), 1);
      return _mm_insert_epi32(_mm_insert_epi32(two, at(i + 2), 2), at(i + 3), 3);
    };
    return _mm256_setr_m128i(four(0), four(4));
  }

  [[nodiscard]] Vector interpolate(const Places& places) const {
    const Vector even = corners(places.offsets[0]);
    const Vector odd = corners(places.offsets[1]);
    const Vector left = _mm256_maddubs_epi16(low_words(even, odd), places.down);
    const Vector right = _mm256_maddubs_epi16(high_words(even, odd), places.down);
    const Vector rise = _mm256_mulhrs_epi16(_mm256_sub_epi16(right, left), places.across);
    return _mm256_srli_epi16(_mm256_add_epi16(left, rise), 2);
  }

  const std::uint16_t* pairs_;
  Vector last_x_;
  Vector last_y_;
  Vector strides_;
};

Vector splat(std::uint32_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }

// One coordinate of a grid. Each half of a vector has one row's even samples.
class Axis {
 public:
  Axis(std::uint32_t origin, std::uint32_t across, std::uint32_t down, int columns, int rows,
       int size)
      : first_(_mm256_add_epi32(
            _mm256_blend_epi32(splat(origin), splat(origin + down), 0xF0),
            _mm256_mullo_epi32(_mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6), splat(across)))),
        here_(first_),
        to_odd_(splat(across)),
        to_next_(splat(across * kLanes)),
        to_rows_(splat(2 * down)) {
    const auto wide = [](std::uint32_t value) { return std::int64_t{static_cast<int>(value)}; };
    const std::int64_t run = wide(across) * (columns - 1);
    const std::int64_t fall = wide(down) * (rows - 1);
    const std::int64_t least = wide(origin) + (run < 0 ? run : 0) + (fall < 0 ? fall : 0);
    inside_ = least >= 0 && 2 * wide(origin) + run + fall - least <= (size - 1) << 16;
  }

  /// Whether the whole grid lies from 0 to `size` − 1.
  [[nodiscard]] bool inside() const { return inside_; }
  void take(Vector (&out)[2]) {
    out[0] = here_;
    out[1] = _mm256_add_epi32(here_, to_odd_);
    here_ = _mm256_add_epi32(here_, to_next_);
  }
  void next_rows() { here_ = first_ = _mm256_add_epi32(first_, to_rows_); }

 private:
  Vector first_;
  Vector here_;
  Vector to_odd_;
  Vector to_next_;
  Vector to_rows_;
  bool inside_;
};

[[gnu::flatten]] void sample_grid(const Plane& plane, Fixed origin, Fixed across, Fixed down,
                                  int columns, int rows, std::int16_t* out, int out_stride) {
  const Sampler sampler(plane);
  Axis x(origin.x, across.x, down.x, columns, rows, plane.width);
  Axis y(origin.y, across.y, down.y, columns, rows, plane.height);
  const auto next = [&] {
    Positions at;
    x.take(at.x);
    y.take(at.y);
    return at;
  };
  const auto put = [&](int i, Vector samples) {
    store_half(out + i * kLanes, low(samples));
    store_half(out + i * kLanes + out_stride, high(samples));
  };
  for (int row = 0; row < rows; row += 2, out += 2 * out_stride) {
    if (x.inside() && y.inside()) {
      sampler.sample<false>(columns / kLanes, next, put);
    } else {
      sampler.sample<true>(columns / kLanes, next, put);
    }
    x.next_rows();
    y.next_rows();
  }
}

// Sixteen coordinates in fixed point: the even ones, then the odd ones.
void to_fixed(const float* positions, Vector (&out)[2]) {
  const __m256 first = _mm256_loadu2_m128(positions + 8, positions);
  const __m256 second = _mm256_loadu2_m128(positions + 12, positions + 4);
  const __m256 sorted[2] = {_mm256_shuffle_ps(first, second, 0x88),
                            _mm256_shuffle_ps(first, second, 0xDD)};
  for (int k = 0; k < 2; ++k) {
    // With the positions second, a NaN comes through, and converts to a negative number.
    const __m256 limited = _mm256_min_ps(_mm256_set1_ps(32767), sorted[k]);
    out[k] = _mm256_cvttps_epi32(_mm256_mul_ps(limited, _mm256_set1_ps(65536)));
  }
}

[[gnu::flatten]] void sample_points(const Plane& plane, const float* x, const float* y, int count,
                                    std::int16_t* out) {
  constexpr int kSize = 2 * kLanes;
  const auto next = [&] {
    Positions at;
    to_fixed(x, at.x);
    to_fixed(y, at.y);
    x += kSize;
    y += kSize;
    return at;
  };
  Sampler(plane).sample<true>((count + kSize - 1) / kSize, next, [=](int i, Vector samples) {
    store_vector(out + i * kSize, samples);
  });
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
