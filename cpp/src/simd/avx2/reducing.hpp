// Reducing the source image to a plane.
#pragma once

#include "simd/avx2/vectors.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// Rows are too short for the processor's own prefetcher to get going, so ask for them this early.
// Requests are spread through the loop, because a processor drops those that it has no room for.
constexpr int kRowsAhead = 2;
// Most rows lie on another page of memory, so one byte of each is asked for earlier still.
constexpr int kPagesAhead = 10;

void prefetch(const std::uint8_t* row, std::ptrdiff_t offset) {
  // As a number, since the place may lie past the end of the image.
  __builtin_prefetch(reinterpret_cast<const void*>(  // NOLINT(performance-no-int-to-ptr)
      reinterpret_cast<std::uintptr_t>(row) + offset));
}

// `sums(upper, lower)` gives kReducedAtOnce sums of `terms` bytes, which start `step` bytes apart.
template <bool kTwoRows = true, typename Sums>
[[gnu::always_inline]] inline void reduce_with(const Taps& taps, std::ptrdiff_t step, int terms,
                                               int columns, int rows, std::uint16_t* out,
                                               int stride, Sums sums) {
  const Taps own = taps;
  const Vector low_bytes = _mm256_set1_epi16(255);
  const Vector share = _mm256_set1_epi16(static_cast<std::int16_t>(32768 / terms));
  const std::ptrdiff_t line = step > 64 ? step : 64;
  for (int row = 0; row < rows; ++row, out += stride) {
    prefetch(own.upper, (row + kPagesAhead) * own.row_step);
    if constexpr (kTwoRows) prefetch(own.lower, (row + kPagesAhead) * own.row_step);
    for (int first = 0; first < columns; first += kReducedAtOnce) {
      const int i = first + kReducedAtOnce <= columns ? first : columns - kReducedAtOnce;
      const std::uint8_t* upper = own.upper + (row * own.row_step + i * step);
      const std::uint8_t* lower = own.lower + (row * own.row_step + i * step);
      for (std::ptrdiff_t k = 0; k < kReducedAtOnce * step; k += line) {
        prefetch(upper, kRowsAhead * own.row_step + k);
        if constexpr (kTwoRows) prefetch(lower, kRowsAhead * own.row_step + k);
      }
      const Vector means = _mm256_mulhrs_epi16(sums(upper, lower), share);
      std::uint16_t* above = out + i - stride;
      store_vector(above, _mm256_or_si256(_mm256_and_si256(load_vector(above), low_bytes),
                                          _mm256_slli_epi16(means, 8)));
      store_vector(out + i,
                   _mm256_or_si256(_mm256_andnot_si256(low_bytes, load_vector(out + i)), means));
    }
  }
}

// Shuffles four pixels of any layout into four bytes each.
__m128i picker(const Taps& taps, int skipped) {
  const auto pixel = static_cast<int>(taps.bytes[0] | taps.bytes[1] << 8 | taps.bytes[2] << 16 |
                                      taps.bytes[3] << 24) +
                     skipped * 0x01010101;
  const int next = static_cast<int>(taps.pixel_stride) * 0x01010101;
  return _mm_setr_epi32(pixel, pixel + next, pixel + 2 * next, pixel + 3 * next);
}

// Eight words a half: the sums of each kPixels pixels, where `group(k)` has four pixels a half.
template <int kPixels, typename Group>
[[gnu::always_inline]] inline Vector sum_groups(Group group) {
  const auto pixels = [&](int k) {
    return add_pairs(_mm256_maddubs_epi16(group(k), _mm256_set1_epi8(1)));
  };
  const auto pairs = [&](int k) {
    const Vector zero = _mm256_setzero_si256();
    return _mm256_packs_epi32(_mm256_sad_epu8(group(k), zero), _mm256_sad_epu8(group(k + 1), zero));
  };
  if constexpr (kPixels == 1) return _mm256_packs_epi32(pixels(0), pixels(1));
  const Vector first = _mm256_packs_epi32(pairs(0), pairs(2));
  if constexpr (kPixels == 2) return first;
  return _mm256_packs_epi32(add_pairs(first), add_pairs(_mm256_packs_epi32(pairs(4), pairs(6))));
}

// Any layout and factor: each half of a vector is loaded by itself. With kStep, the bytes from one
// output to the next, known, every load has a constant offset.
template <int kPixels, int kStep = 0>
[[gnu::flatten]] void reduce_any(const Taps& taps, int columns, int rows, std::uint16_t* out,
                                 int stride) {
  const Vector pick = _mm256_broadcastsi128_si256(picker(taps, 0));
  const std::ptrdiff_t step = kStep > 0 ? kStep : taps.factor * taps.pixel_stride;
  const auto sums = [=](const std::uint8_t* upper, const std::uint8_t* lower) {
    return sum_groups<kPixels>([=](int k) {
      const std::ptrdiff_t at = k * step * (4 / kPixels);
      Vector bytes = load_halves(upper + at, upper + at + 8 * step);
      if constexpr (kPixels > 1)
        bytes = _mm256_avg_epu8(bytes, load_halves(lower + at, lower + at + 8 * step));
      return _mm256_shuffle_epi8(bytes, pick);
    });
  };
  reduce_with(taps, step, 4 * kPixels, columns, rows, out, stride, sums);
}

// Pixels of three bytes, by 2 or 4. A load that starts four bytes early has four pixels in each
// half, so neighbouring groups land in opposite halves, and are put in order at the end.
template <int kFactor, bool kTwoRows = true>
[[gnu::flatten]] void reduce_triples(const Taps& taps, int columns, int rows, std::uint16_t* out,
                                     int stride) {
  const Vector first_pick = _mm256_broadcastsi128_si256(picker(taps, 0));
  const Vector pick = _mm256_setr_m128i(picker(taps, 4), picker(taps, 0));
  const auto sums = [=](const std::uint8_t* upper, const std::uint8_t* lower) {
    const Vector mixed = sum_groups<kFactor>([=](int k) {
      const auto bytes = [k](const std::uint8_t* row) {
        return k == 0 ? load_halves(row, row + 12) : load_vector(row + 24 * k - 4);
      };
      return _mm256_shuffle_epi8(
          kTwoRows ? _mm256_avg_epu8(bytes(upper), bytes(lower)) : bytes(upper),
          k == 0 ? first_pick : pick);
    });
    if constexpr (kFactor == 2)
      return _mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    return _mm256_setr_m128i(_mm_unpacklo_epi16(low(mixed), high(mixed)),
                             _mm_unpackhi_epi16(low(mixed), high(mixed)));
  };
  reduce_with<kTwoRows>(taps, 3 * kFactor, 4 * kFactor, columns, rows, out, stride, sums);
}

// Pixels of one byte, by 2 or 4, which need no shuffling.
template <int kFactor>
[[gnu::flatten]] void reduce_bytes(const Taps& taps, int columns, int rows, std::uint16_t* out,
                                   int stride) {
  const auto sums = [](const std::uint8_t* upper, const std::uint8_t* lower) {
    const auto pairs = [=](int at) {
      return _mm256_maddubs_epi16(_mm256_avg_epu8(load_vector(upper + at), load_vector(lower + at)),
                                  _mm256_set1_epi8(1));
    };
    if constexpr (kFactor == 2) return pairs(0);
    return _mm256_permute4x64_epi64(_mm256_hadd_epi16(pairs(0), pairs(32)), 0xD8);
  };
  reduce_with(taps, kFactor, kFactor, columns, rows, out, stride, sums);
}

void reduce(const Taps& taps, int columns, int rows, std::uint16_t* out, int stride) {
  if (taps.pixel_stride == 3 && taps.factor == 4 && taps.upper == taps.lower)
    return reduce_triples<4, false>(taps, columns, rows, out, stride);
  // For factors of 1, 2, 4 and 8.
  using Kernel = decltype(&reduce);
  constexpr Kernel kAny[] = {reduce_any<1>, reduce_any<2>, reduce_any<4>, reduce_any<4>};
  constexpr Kernel kBytes[] = {reduce_any<1, 1>, reduce_bytes<2>, reduce_bytes<4>,
                               reduce_any<4, 8>};
  constexpr Kernel kTriples[] = {reduce_any<1, 3>, reduce_triples<2>, reduce_triples<4>,
                                 reduce_any<4, 24>};
  const Kernel* family = taps.pixel_stride == 3 ? kTriples : taps.pixel_stride == 1 ? kBytes : kAny;
  (taps.factor > 8 ? kAny[3] : family[__builtin_ctz(taps.factor)])(taps, columns, rows, out,
                                                                   stride);
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
