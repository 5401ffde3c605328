// Reducing the source image to a plane.
#pragma once

#include "simd/kernels.hpp"
#include "simd/vectors/vector.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// `sums(upper, lower)` gives kReducedAtOnce sums of `terms` bytes, which start `step` bytes apart.
//
// It goes down each strip of columns in turn, so that the row above is at hand to pair with. Rows
// are too short for the processor's own prefetcher, so each read asks for the next strip's pixels.
template <bool kTwoRows, typename Sums>
PDMCORE_INLINE void reduce_with(const Taps& taps, std::ptrdiff_t step, int terms, int columns,
                                int rows, std::uint16_t* out, int stride, Sums sums) {
  const Taps own = taps;
  const Vector share = splat16(32768 / terms);
  const std::ptrdiff_t strip = kReducedAtOnce * step;
  const std::ptrdiff_t line = step > kCacheLine ? step : kCacheLine;
  for (int first = 0; first < columns; first += kReducedAtOnce) {
    const bool is_last = first + kReducedAtOnce >= columns;
    const int i = is_last ? columns - kReducedAtOnce : first;
    // After the last strip, the likeliest next is the first one of the rows below.
    const std::ptrdiff_t ahead = is_last ? rows * own.row_step - i * step : strip;
    std::uint16_t* to = out + i - stride;
    Vector above = bits_and(load(to), splat16(0x00FF));
    for (int row = 0; row < rows; ++row, to += stride) {
      const std::uint8_t* upper = own.upper + (row * own.row_step + i * step);
      const std::uint8_t* lower = own.lower + (row * own.row_step + i * step);
      for (std::ptrdiff_t k = strip - 1; k >= 0; k -= line) {
        prefetch_at(upper, ahead + k);
        if constexpr (kTwoRows) prefetch_at(lower, ahead + k);
      }
      const Vector means = multiply_fraction16(sums(upper, lower), share);
      store(to, bits_or(above, shift_left16(means, 8)));
      above = means;
    }
    store(to, bits_or(above, bits_and(load(to), splat16(0xFF00))));
  }
}

// The places of four bytes each of four pixels of any layout, which follow `skipped` bytes.
PDMCORE_INLINE Half picker(const Taps& taps, int skipped) {
  constexpr std::uint32_t kEachByte = 0x01010101;
  const std::uint32_t first =
      static_cast<std::uint32_t>(taps.bytes[0] | taps.bytes[1] << 8 | taps.bytes[2] << 16 |
                                 taps.bytes[3] << 24) +
      skipped * kEachByte;
  const std::uint32_t next = static_cast<std::uint32_t>(taps.pixel_stride) * kEachByte;
  const std::uint32_t pixels[4] = {first, first + next, first + 2 * next, first + 3 * next};
  return load_lanes(pixels, pixels + 1, pixels + 2, pixels + 3);
}

PDMCORE_INLINE Vector load_halves(const std::uint8_t* first, const std::uint8_t* second) {
  return join(load_half(first), load_half(second));
}

// Eight words a half: the sums of each kPixels pixels, where `group(k)` has four pixels a half.
template <int kPixels, typename Group>
PDMCORE_INLINE Vector sum_groups(Group group) {
  const auto twos = [&](int k) {
    return add_eights8(group(k), group(k + 1), group(k + 2), group(k + 3));
  };
  if constexpr (kPixels == 1) {
    return add_neighbours16(add_pairs8(group(0)), add_pairs8(group(1)));
  } else if constexpr (kPixels == 2) {
    return twos(0);
  } else {
    return add_neighbours16(twos(0), twos(4));
  }
}

// Any layout and factor: each half of a vector is loaded by itself. With kStep, the bytes from one
// output to the next, known, every load has a constant offset.
template <int kPixels, int kStep = 0, bool kTwoRows = (kPixels > 1)>
PDMCORE_FLATTEN void reduce_any(const Taps& taps, int columns, int rows, std::uint16_t* out,
                                int stride) {
  const Vector pick = join(picker(taps, 0), picker(taps, 0));
  const std::ptrdiff_t step = kStep > 0 ? kStep : taps.factor * taps.pixel_stride;
  const auto sums = [&](const std::uint8_t* upper, const std::uint8_t* lower) {
    return sum_groups<kPixels>([&](int k) {
      const std::ptrdiff_t at = k * step * (4 / kPixels);
      const Vector bytes = load_halves(upper + at, upper + at + 8 * step);
      return pick8(kTwoRows ? mean8(bytes, load_halves(lower + at, lower + at + 8 * step)) : bytes,
                   pick);
    });
  };
  reduce_with<kTwoRows>(taps, step, 4 * kPixels, columns, rows, out, stride, sums);
}

// Pixels of three bytes, by 2 or 4. A load that starts four bytes early has four pixels in each
// half, so neighbouring groups land in opposite halves, and are put in order at the end.
template <int kFactor, bool kTwoRows = true>
PDMCORE_FLATTEN void reduce_triples(const Taps& taps, int columns, int rows, std::uint16_t* out,
                                    int stride) {
  const Vector first_pick = join(picker(taps, 0), picker(taps, 0));
  const Vector pick = join(picker(taps, 4), picker(taps, 0));
  const auto sums = [&](const std::uint8_t* upper, const std::uint8_t* lower) {
    const Vector mixed = sum_groups<kFactor>([&](int k) {
      const auto bytes = [k](const std::uint8_t* row) {
        return k == 0 ? load_halves(row, row + 12) : load(row + 24 * k - 4);
      };
      return pick8(kTwoRows ? mean8(bytes(upper), bytes(lower)) : bytes(upper),
                   k == 0 ? first_pick : pick);
    });
    return kFactor == 2 ? zip_halves32(mixed) : zip_halves16(mixed);
  };
  reduce_with<kTwoRows>(taps, 3 * kFactor, 4 * kFactor, columns, rows, out, stride, sums);
}

// Pixels of one byte, by 2 or 4, which need no picking.
template <int kFactor>
PDMCORE_FLATTEN void reduce_bytes(const Taps& taps, int columns, int rows, std::uint16_t* out,
                                  int stride) {
  const auto sums = [](const std::uint8_t* upper, const std::uint8_t* lower) {
    const auto pairs = [=](int at) {
      return add_pairs8(mean8(load(upper + at), load(lower + at)));
    };
    if constexpr (kFactor == 2) {
      return pairs(0);
    } else {
      return zip_halves64(add_neighbours16(pairs(0), pairs(32)));
    }
  };
  reduce_with<true>(taps, kFactor, kFactor, columns, rows, out, stride, sums);
}

using Reducer = void(const Taps&, int, int, std::uint16_t*, int);

// The loop that was made for these taps, or else the one that takes any.
Reducer* reducer_for(const Taps& taps) {
  const bool triples = taps.pixel_stride == 3;
  const bool bytes = taps.pixel_stride == 1;
  const bool one_row = taps.upper == taps.lower;
  if (taps.factor == 1) {
    if (triples) return reduce_any<1, 3>;
    if (bytes) return reduce_any<1, 1>;
    return reduce_any<1>;
  }
  if (taps.factor == 2) {
    if (triples && one_row) return reduce_triples<2, false>;
    if (triples) return reduce_triples<2>;
    if (bytes) return reduce_bytes<2>;
    if (one_row) return reduce_any<2, 0, false>;
    return reduce_any<2>;
  }
  if (taps.factor == 4 && bytes) return reduce_bytes<4>;
  if (taps.factor == 4 && triples && one_row) return reduce_triples<4, false>;
  if (taps.factor == 4 && triples) return reduce_triples<4>;
  if (taps.factor == 8 && triples) return reduce_any<4, 24>;
  if (one_row) return reduce_any<4, 0, false>;
  return reduce_any<4>;
}

void reduce(const Taps& taps, int columns, int rows, std::uint16_t* out, int stride) {
  reducer_for(taps)(taps, columns, rows, out, stride);
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
