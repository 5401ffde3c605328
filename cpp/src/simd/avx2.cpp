// The integer kernels with 256-bit intrinsics. Built twice: for AVX2, and for AVX-512, which adds
// VNNI's byte products and twice the registers. plain.cpp says more plainly what each computes.
#include <immintrin.h>

#include "simd/kernels.hpp"
#include "simd/shared_kernels.hpp"

namespace pdmcore {
namespace {

using Vector = __m256i;

Vector load_vector(const void* from) {
  return _mm256_loadu_si256(static_cast<const Vector*>(from));
}
void store_vector(void* to, Vector value) { _mm256_storeu_si256(static_cast<Vector*>(to), value); }
void store_half(void* to, __m128i value) { _mm_storeu_si128(static_cast<__m128i*>(to), value); }
__m128i low(Vector value) { return _mm256_castsi256_si128(value); }
__m128i high(Vector value) { return _mm256_extracti128_si256(value, 1); }

Vector load_halves(const void* first, const void* second) {
  return _mm256_loadu2_m128i(static_cast<const __m128i*>(second),
                             static_cast<const __m128i*>(first));
}

Vector add_pairs(Vector words) { return _mm256_madd_epi16(words, _mm256_set1_epi16(1)); }

// ---- Reducing the source image

// Loads four pixels into each half of a vector, averaged over two rows, as four bytes a pixel.
template <bool kTwoRows>
struct Groups {
  const std::uint8_t* upper;
  const std::uint8_t* lower;
  std::ptrdiff_t step;  // from one group to the next
  std::ptrdiff_t half;  // from the lower half's group to the upper half's
  Vector pick;

  Vector operator[](int index) const {
    Vector bytes = load_halves(upper + index * step, upper + index * step + half);
    if constexpr (kTwoRows) {
      bytes =
          _mm256_avg_epu8(bytes, load_halves(lower + index * step, lower + index * step + half));
    }
    return _mm256_shuffle_epi8(bytes, pick);
  }

  // Eight words a half: the sums of each pixel of two groups, or of each two pixels of four groups.
  [[nodiscard]] Vector pixel_sums() const {
    const Vector ones = _mm256_set1_epi8(1);
    return _mm256_packs_epi32(add_pairs(_mm256_maddubs_epi16((*this)[0], ones)),
                              add_pairs(_mm256_maddubs_epi16((*this)[1], ones)));
  }
  [[nodiscard, gnu::always_inline]] Vector pair_sums(int first) const {
    Vector sums[4];
    for (int k = 0; k < 4; ++k)
      sums[k] = _mm256_sad_epu8((*this)[first + k], _mm256_setzero_si256());
    return _mm256_packs_epi32(_mm256_packs_epi32(sums[0], sums[1]),
                              _mm256_packs_epi32(sums[2], sums[3]));
  }
};

// With kStep, the bytes from one output to the next, known, every load has a constant offset.
template <int kPixels, int kStep = 0>
void reduce_by(const RowTaps& taps, const std::uint16_t* above, int count, std::uint16_t* out) {
  const auto pixel = static_cast<int>(taps.bytes[0] | taps.bytes[1] << 8 | taps.bytes[2] << 16 |
                                      taps.bytes[3] << 24);
  const int next = static_cast<int>(taps.pixel_stride) * 0x01010101;
  const Vector pick = _mm256_broadcastsi128_si256(
      _mm_setr_epi32(pixel, pixel + next, pixel + 2 * next, pixel + 3 * next));
  const std::ptrdiff_t output_step = kStep > 0 ? kStep : taps.factor * taps.pixel_stride;
  const std::uint8_t* upper = taps.upper;
  const std::uint8_t* lower = taps.lower;
  for (int first = 0; first < count; first += 16) {
    const int i = first + 16 <= count ? first : count - 16;
    const Groups<(kPixels > 1)> groups{upper + i * output_step, lower + i * output_step,
                                       output_step * (4 / kPixels), 8 * output_step, pick};
    Vector sums = kPixels == 1 ? groups.pixel_sums() : groups.pair_sums(0);
    if (kPixels == 4) sums = _mm256_packs_epi32(add_pairs(sums), add_pairs(groups.pair_sums(4)));
    const Vector means = _mm256_mulhrs_epi16(sums, _mm256_set1_epi16(8192 / kPixels));
    store_vector(out + i, _mm256_or_si256(_mm256_srli_epi16(load_vector(above + i), 8),
                                          _mm256_slli_epi16(means, 8)));
  }
}

void reduce_row(const RowTaps& taps, const std::uint16_t* above, int count, std::uint16_t* out) {
  if (taps.pixel_stride == 3 && taps.factor <= 8) {
    if (taps.factor == 1) reduce_by<1, 3>(taps, above, count, out);
    if (taps.factor == 2) reduce_by<2, 6>(taps, above, count, out);
    if (taps.factor == 4) reduce_by<4, 12>(taps, above, count, out);
    if (taps.factor == 8) reduce_by<4, 24>(taps, above, count, out);
    return;
  }
  if (taps.factor == 1) reduce_by<1>(taps, above, count, out);
  if (taps.factor == 2) reduce_by<2>(taps, above, count, out);
  if (taps.factor >= 4) reduce_by<4>(taps, above, count, out);
}

// ---- Bilinear sampling

// Works in batches: first all the addresses, then all the loads. Separate loads beat the gather
// instruction, which is slow on AMD, and on Intel since the Downfall fix.
class Sampler {
 public:
  explicit Sampler(const Plane& plane)
      : pairs_(plane.pairs),
        last_x_(_mm256_set1_epi32((plane.width - 1) << 16)),
        last_y_(_mm256_set1_epi32((plane.height - 1) << 16)),
        strides_(_mm256_set1_epi32(1 | plane.stride << 16)) {}

  // `next(x, y)` gives the positions of the next kLanes samples.
  template <typename Positions>
  void sample(int count, std::int16_t* out, Positions next) {
    for (; count > 0; count -= kBatch, out += kBatch) {
      const int size = count < kBatch ? count : kBatch;
      for (int i = 0; i < size; i += kLanes) {
        Vector x;
        Vector y;
        next(x, y);
        locate(x, y, i);
      }
      for (int i = 0; i < size; i += kLanes) store_half(out + i, interpolate(i));
    }
  }

 private:
  static constexpr int kBatch = 128;

  void locate(Vector x, Vector y, int i) {
    x = _mm256_min_epi32(_mm256_max_epi32(x, _mm256_setzero_si256()), last_x_);
    y = _mm256_min_epi32(_mm256_max_epi32(y, _mm256_setzero_si256()), last_y_);
    const Vector whole = _mm256_blend_epi16(_mm256_srli_epi32(x, 16), y, 0xAA);
    const Vector fractions = _mm256_blend_epi16(x, _mm256_slli_epi32(y, 16), 0xAA);
    store_vector(offsets_ + i, _mm256_madd_epi16(whole, strides_));
    store_vector(fractions_ + i, _mm256_srli_epi16(fractions, 10));
  }

  [[nodiscard]] Vector corners(int i) const {
    float bits = 0;  // as a float, the broadcast is a pure load
    std::memcpy(&bits, pairs_ + offsets_[i], sizeof bits);
    return _mm256_castps_si256(_mm256_set1_ps(bits));
  }

  [[nodiscard]] __m128i interpolate(int i) const {
    const Vector first =
        _mm256_blend_epi32(_mm256_blend_epi32(corners(i), corners(i + 1), 0x02),
                           _mm256_blend_epi32(corners(i + 2), corners(i + 3), 0x08), 0x0C);
    const Vector second =
        _mm256_blend_epi32(_mm256_blend_epi32(corners(i + 4), corners(i + 5), 0x20),
                           _mm256_blend_epi32(corners(i + 6), corners(i + 7), 0x80), 0xC0);
    // Each fraction f is spread, then turned into the weights (64 − f, f) by |f − (64, 0)|.
    const Vector fractions = load_vector(fractions_ + i);
    const Vector spread_y =
        _mm256_broadcastsi128_si256(_mm_setr_epi32(0x02020202, 0x06060606, 0x0A0A0A0A, 0x0E0E0E0E));
    const Vector spread_x =
        _mm256_broadcastsi128_si256(_mm_setr_epi32(0x01000100, 0x05040504, 0x09080908, 0x0D0C0D0C));
    const Vector wy = _mm256_abs_epi8(
        _mm256_sub_epi8(_mm256_shuffle_epi8(fractions, spread_y), _mm256_set1_epi16(64)));
    const Vector wx = _mm256_abs_epi16(
        _mm256_sub_epi16(_mm256_shuffle_epi8(fractions, spread_x), _mm256_set1_epi32(64)));
    const Vector columns = _mm256_maddubs_epi16(_mm256_blend_epi32(first, second, 0xF0), wy);
    const Vector samples = _mm256_srli_epi32(_mm256_madd_epi16(columns, wx), 8);
    return _mm_packs_epi32(low(samples), high(samples));
  }

  const std::uint16_t* pairs_;
  Vector last_x_;
  Vector last_y_;
  Vector strides_;
  alignas(32) std::uint32_t offsets_[kBatch];
  alignas(32) std::uint32_t fractions_[kBatch];
};

Vector splat(std::uint32_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }

void sample_grid(const Plane& plane, Fixed origin, Fixed across, Fixed down, int columns, int rows,
                 std::int16_t* out, int out_stride) {
  Sampler sampler(plane);
  const Vector lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  const Vector ramp_x = _mm256_mullo_epi32(lanes, splat(across.x));
  const Vector ramp_y = _mm256_mullo_epi32(lanes, splat(across.y));
  for (int row = 0; row < rows; ++row, out += out_stride) {
    Vector next_x = _mm256_add_epi32(ramp_x, splat(origin.x + down.x * row));
    Vector next_y = _mm256_add_epi32(ramp_y, splat(origin.y + down.y * row));
    sampler.sample(columns, out, [&](Vector& x, Vector& y) {
      x = next_x;
      y = next_y;
      next_x = _mm256_add_epi32(x, splat(across.x * kLanes));
      next_y = _mm256_add_epi32(y, splat(across.y * kLanes));
    });
  }
}

Vector to_fixed(const float* positions) {
  // With the positions second, a NaN comes through, and converts to a negative number.
  const __m256 limited = _mm256_min_ps(_mm256_set1_ps(32767), _mm256_loadu_ps(positions));
  return _mm256_cvttps_epi32(_mm256_mul_ps(limited, _mm256_set1_ps(65536)));
}

void sample_points(const Plane& plane, const float* xs, const float* ys, int count,
                   std::int16_t* out) {
  Sampler(plane).sample(count, out, [&](Vector& x, Vector& y) {
    x = to_fixed(xs);
    y = to_fixed(ys);
    xs += kLanes;
    ys += kLanes;
  });
}

// ---- Gradient cells

// Adds neighbouring samples, leaving each cell's sums of two channels side by side.
Vector pair_up(Vector even, Vector odd) {
  return _mm256_add_epi16(_mm256_blend_epi16(even, _mm256_slli_epi32(odd, 16), 0xAA),
                          _mm256_blend_epi16(_mm256_srli_epi32(even, 16), odd, 0xAA));
}

void bin_gradients(const std::int16_t* samples, int stride, int blocks, std::uint16_t* cells) {
  const Vector zero = _mm256_setzero_si256();
  const Vector diagonal = _mm256_set1_epi16(kDiagonal);
  for (int block = 0; block < blocks; ++block, samples += 16, cells += 8 * kCellChannels) {
    Vector forward[4] = {zero, zero, zero, zero};
    Vector net[4] = {zero, zero, zero, zero};
    for (int row = 1; row <= 2; ++row) {
      const std::int16_t* centre = samples + row * stride + 1;
      const Vector gx = _mm256_sub_epi16(load_vector(centre + 1), load_vector(centre - 1));
      const Vector gy =
          _mm256_sub_epi16(load_vector(centre + stride), load_vector(centre - stride));
      const Vector along[4] = {gx, _mm256_mulhrs_epi16(_mm256_add_epi16(gx, gy), diagonal), gy,
                               _mm256_mulhrs_epi16(_mm256_sub_epi16(gy, gx), diagonal)};
      for (int k = 0; k < 4; ++k) {
        forward[k] = _mm256_add_epi16(forward[k], _mm256_max_epi16(along[k], zero));
        net[k] = _mm256_add_epi16(net[k], along[k]);
      }
    }
    const Vector c01 = pair_up(forward[0], forward[1]);
    const Vector c23 = pair_up(forward[2], forward[3]);
    const Vector c45 = _mm256_sub_epi16(c01, pair_up(net[0], net[1]));
    const Vector c67 = _mm256_sub_epi16(c23, pair_up(net[2], net[3]));
    const Vector front[2] = {_mm256_unpacklo_epi32(c01, c23), _mm256_unpackhi_epi32(c01, c23)};
    const Vector back[2] = {_mm256_unpacklo_epi32(c45, c67), _mm256_unpackhi_epi32(c45, c67)};
    for (int k = 0; k < 2; ++k) {
      const Vector even = _mm256_unpacklo_epi64(front[k], back[k]);
      const Vector odd = _mm256_unpackhi_epi64(front[k], back[k]);
      store_vector(cells + 16 * k, _mm256_permute2x128_si256(even, odd, 0x20));
      store_vector(cells + 16 * k + 32, _mm256_permute2x128_si256(even, odd, 0x31));
    }
  }
}

// Linear interpolation and a 1-2-1 blur in one: four weights with 16 fractional bits.
struct Blend {
  Vector weights[4];

  explicit Blend(int fraction) {
    const Vector part = _mm256_set1_epi16(static_cast<std::int16_t>(fraction * 64));
    const Vector quarter = _mm256_set1_epi16(16384);
    weights[0] = _mm256_sub_epi16(quarter, part);
    weights[1] = _mm256_add_epi16(weights[0], quarter);
    weights[2] = _mm256_add_epi16(quarter, part);
    weights[3] = part;
  }
};

// Reads kSide × kSide blurred cells, two apart, and returns their sum.
template <int kSide>
int blur_cells(const std::uint16_t* cells, int stride, const CellTap& tap, std::uint16_t* out) {
  const Blend down(tap.fy);
  const Blend across(tap.fx);
  const Vector near = _mm256_blend_epi32(across.weights[0], across.weights[1], 0xF0);
  const Vector far = _mm256_blend_epi32(across.weights[2], across.weights[3], 0xF0);
  Vector sums = _mm256_setzero_si256();
  for (int y = 0; y < kSide; ++y) {
    Vector columns[kSide + 1];
    for (int x = 0; x <= kSide; ++x) {
      const std::uint16_t* top = cells + tap.offset + 2 * y * stride + 16 * x;
      columns[x] = _mm256_mulhi_epu16(load_vector(top), down.weights[0]);
      for (int k = 1; k < 4; ++k) {
        columns[x] = _mm256_add_epi16(
            columns[x], _mm256_mulhi_epu16(load_vector(top + k * stride), down.weights[k]));
      }
    }
    for (int x = 0; x < kSide; ++x, out += kCellChannels) {
      const Vector halves = _mm256_add_epi16(_mm256_mulhi_epu16(columns[x], near),
                                             _mm256_mulhi_epu16(columns[x + 1], far));
      sums = _mm256_add_epi32(sums, add_pairs(halves));
      store_half(out, _mm_add_epi16(low(halves), high(halves)));
    }
  }
  __m128i sum = _mm_add_epi32(low(sums), high(sums));
  sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4E));
  return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xB1)));
}

// In batches, so that the square roots need not wait for the sum and the division before them.
template <int kSide>
void read_cells(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
                std::uint8_t* out) {
  constexpr int kBatch = 16;
  constexpr int kSize = kSide * kSide * kCellChannels;
  constexpr float kGain = kSide == 1 ? kOrientationGain : kDescriptorGain;
  alignas(32) std::uint16_t values[kBatch][kSize];
  float gains[kBatch];
  for (; count > 0; count -= kBatch, taps += kBatch) {
    const int size = count < kBatch ? count : kBatch;
    for (int i = 0; i < size; ++i) {
      const int sum = blur_cells<kSide>(cells, stride, taps[i], values[i]);
      gains[i] = kGain * kGain / (static_cast<float>(sum) + floor);
    }
    for (int i = 0; i < size; ++i) {
      for (int k = 0; k < kSize; k += kCellChannels, out += kCellChannels) {
        const __m128i words = _mm_load_si128(reinterpret_cast<const __m128i*>(values[i] + k));
        const __m256 shares = _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(words)),
                                            _mm256_set1_ps(gains[i]));
        const Vector roots = _mm256_cvttps_epi32(_mm256_sqrt_ps(shares));
        const __m128i packed = _mm_packs_epi32(low(roots), high(roots));
        _mm_storel_epi64(reinterpret_cast<__m128i*>(out), _mm_packs_epi16(packed, packed));
      }
    }
  }
}

// ---- Byte products

Vector add_products(Vector sums, Vector features, Vector weights) {
#ifdef __AVX512VNNI__
  return _mm256_dpbusd_epi32(sums, features, weights);
#else
  return _mm256_add_epi32(sums, add_pairs(_mm256_maddubs_epi16(features, weights)));
#endif
}

void store_totals(std::int32_t* out, const Vector (&sums)[4]) {
  const Vector totals =
      _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
  store_half(out, _mm_add_epi32(low(totals), high(totals)));
}

void dot_bytes(const std::int8_t* weights, int rows, int size, const std::uint8_t* features,
               std::int32_t* out) {
  for (int row = 0; row < rows; row += 4) {
    Vector sums[4] = {};
    for (int i = 0; i < size; i += 32, weights += 128) {
      const Vector values = load_vector(features + i);
      for (int k = 0; k < 4; ++k)
        sums[k] = add_products(sums[k], values, load_vector(weights + 32 * k));
    }
    store_totals(out + row, sums);
  }
}

void correlate(const std::int8_t* weights, int rows, int size, const std::uint8_t* map, int stride,
               int count, std::int32_t* out) {
  for (int x = 0; x < count; x += 4, map += 4 * kCellChannels) {
    Vector sums[4] = {};
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < size; i += 32) {
        const Vector window = load_vector(weights + row * size + i);
        const std::uint8_t* at = map + row * stride + i;
        for (int k = 0; k < 4; ++k) {
          sums[k] = add_products(sums[k], load_vector(at + k * kCellChannels), window);
        }
      }
    }
    store_totals(out + x, sums);
  }
}

}  // namespace

const Kernels PDMCORE_TABLE = {PDMCORE_NAME,  reduce_row,     sample_grid,   sample_points,
                               bin_gradients, read_cells<3>,  read_cells<1>, dot_bytes,
                               correlate,     blur_row,       add_rows,      dot_rows,
                               warp_mesh,     slide_profiles, mahalanobis};

}  // namespace pdmcore
