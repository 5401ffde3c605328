// The features that are read from blurred cells.
#pragma once

#include "simd/vectorised/products.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// Bilinear reads round one tap. A read is the sum of the two halves of a vector.
class CellReader {
 public:
  PDMCORE_INLINE CellReader(const std::uint16_t* cells, int stride, const CellTap& tap)
      : first_(cells + tap.y / 256 * stride + tap.x / 256 * kCellChannels), stride_(stride) {
    const Vector across = bits_xor(fraction(tap.x), low_high(splat32(~0U), zeros()));
    lower_ = multiply_high16(across, fraction(tap.y));
    upper_ = subtract16(across, lower_);
  }

  // One of 3×3 cells, two apart.
  PDMCORE_INLINE Vector operator[](int cell) const {
    const std::uint16_t* top = first_ + 2 * (cell / 3 * stride_ + cell % 3 * kCellChannels);
    return add16(multiply_high16(load(top), upper_), multiply_high16(load(top + stride_), lower_));
  }

 private:
  PDMCORE_INLINE static Vector fraction(std::uint16_t position) {
    return shift_left16(splat16(position), 8);
  }

  const std::uint16_t* first_;
  std::ptrdiff_t stride_;
  Vector upper_;
  Vector lower_;
};

// Completes two reads, one in each half.
PDMCORE_INLINE Vector fold(const Vector& first, const Vector& second) {
  return add16(low_high(first, second), high_low(first, second));
}

PDMCORE_INLINE Vector compress(const Vector& first, const Vector& second, const Vector& gain) {
  const Vector shares = narrow16(multiply_high16(first, gain), multiply_high16(second, gain));
  const Vector middle = mean8(shares, splat8(kFirstKnee));
  return min8(min8(add_saturated8(shares, shares), middle), mean8(middle, splat8(kSecondKnee)));
}

// Up to kLanes descriptors, which share one vector division.
PDMCORE_INLINE void describe_batch(const std::uint16_t* cells, int stride, const CellTap* taps,
                                   int count, float floor, std::uint8_t* out) {
  Vector values[kLanes][5];
  Vector sums[2][4];
  for (int i = count; i < kLanes; ++i) sums[i / 4][i % 4] = zeros();
  for (int i = 0; i < count; ++i) {
    const CellReader read(cells, stride, taps[i]);
    Vector sum = zeros();
    const auto keep = [&](int k, const Vector& two_cells) {
      values[i][k] = two_cells;
      sum = add32(sum, add_pairs16(two_cells));
    };
    // Narrowing takes the halves of two vectors in turn, which puts these cells in order.
    keep(0, fold(read[0], read[2]));
    keep(1, fold(read[1], read[3]));
    keep(2, fold(read[4], read[6]));
    keep(3, fold(read[5], read[7]));
    keep(4, fold(read[8], zeros()));
    sums[i / 4][i % 4] = sum;
  }
  const Floats totals = to_floats(fold32(half_totals(sums[0]), half_totals(sums[1])));
  const Floats wanted = divide(splat_floats(kWholeShare * 65536), add(totals, splat_floats(floor)));
  std::uint16_t gains[kLanes][2];
  store(gains, truncated(at_most(wanted, splat_floats(65535))));
  for (int i = 0; i < count; ++i, out += kDescriptorSize) {
    const Vector gain = splat16(gains[i][0]);
    store(out, compress(values[i][0], values[i][1], gain));
    store(out + 32, compress(values[i][2], values[i][3], gain));
    store_first64(out + 64, low(compress(values[i][4], values[i][4], gain)));
  }
}

void describe(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
              std::uint8_t* out) {
  for (; count > 0; count -= kLanes, taps += kLanes, out += kLanes * kDescriptorSize) {
    describe_batch(cells, stride, taps, count < kLanes ? count : kLanes, floor, out);
  }
}

// Two cells at a time. Of an odd count, the last is read twice.
void orient(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
            std::uint8_t* out) {
  for (int i = 0; i < count; i += 2) {
    const int next = i + 1 < count ? i + 1 : i;
    const Vector values =
        fold(CellReader(cells, stride, taps[i])[0], CellReader(cells, stride, taps[next])[0]);
    // Each round adds lanes that are twice as near, until all those of a half hold its total.
    Vector sums = add_pairs16(values);
    sums = add32(zip_first32(sums, sums), zip_last32(sums, sums));
    sums = add32(zip_first64(sums, sums), zip_last64(sums, sums));
    const Floats gains = divide(splat_floats(kOrientationGain * kOrientationGain),
                                add(to_floats(sums), splat_floats(floor)));
    const auto roots = [&](const Vector& some) {
      return truncated(square_root(multiply(to_floats(some), gains)));
    };
    const Vector words =
        narrow32(roots(zip_first16(values, zeros())), roots(zip_last16(values, zeros())));
    const Vector bytes = min8(narrow16(words, words), splat8(kMaxFeature));
    store_first64(out + i * kCellChannels, low(bytes));
    store_first64(out + next * kCellChannels, high(bytes));
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
