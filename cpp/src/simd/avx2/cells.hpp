// Gradient cells, and the features that are read from them.
#pragma once

#include "simd/avx2/vectors.hpp"
#include "simd/shared_kernels.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// Adds neighbouring samples, leaving each cell's sums of two channels side by side.
Vector pair_up(Vector even, Vector odd) {
  return _mm256_add_epi16(low_words(even, odd), high_words(even, odd));
}

void bin_row(const std::int16_t* samples, int stride, int blocks, std::uint16_t* cells) {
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

[[gnu::flatten]] void bin_gradients(const std::int16_t* samples, int stride, int blocks, int rows,
                                    std::uint16_t* cells, int cell_stride) {
  for (int row = 0; row < rows; ++row, samples += 2 * stride, cells += cell_stride)
    bin_row(samples, stride, blocks, cells);
}

[[gnu::flatten]] void blur_cells(const std::uint16_t* cells, int stride, int blocks,
                                 std::uint16_t* out) {
  const auto blur = [](Vector before, Vector middle, Vector after) {
    return _mm256_avg_epu16(_mm256_avg_epu16(before, after), middle);
  };
  // Two columns of cells, blurred downwards.
  const auto read = [&](const std::uint16_t* top, Vector(&columns)[kBlurredSide]) {
    Vector rows[kBlurredSide + 2];
    for (int r = 0; r < kBlurredSide + 2; ++r)
      rows[r] = load_vector(top + r * std::ptrdiff_t{stride});
    for (int r = 0; r < kBlurredSide; ++r) columns[r] = blur(rows[r], rows[r + 1], rows[r + 2]);
  };
  const auto write = [&](int at, const Vector* left, const Vector* right) {
    for (int r = 0; r < kBlurredSide; ++r) {
      store_vector(out + at + r * std::ptrdiff_t{stride},
                   blur(left[r], _mm256_permute2x128_si256(left[r], right[r], 0x21), right[r]));
    }
  };
  Vector even[kBlurredSide];
  Vector odd[kBlurredSide];
  read(cells, even);
  for (int block = 0; block < blocks; ++block, cells += 32, out += 32) {
    read(cells + 16, odd);
    write(0, even, odd);
    read(cells + 32, even);
    write(16, odd, even);
  }
}

// Bilinear reads round one tap. A read is the sum of the two halves of a vector.
class CellReader {
 public:
  CellReader(const std::uint16_t* cells, int stride, const CellTap& tap)
      : first_(cells + tap.y / 256 * stride + tap.x / 256 * kCellChannels), stride_(stride) {
    const Vector across = _mm256_xor_si256(fraction(tap.x), _mm256_setr_epi64x(-1, -1, 0, 0));
    lower_ = _mm256_mulhi_epu16(across, fraction(tap.y));
    upper_ = _mm256_sub_epi16(across, lower_);
  }

  // One of 3×3 cells, two apart.
  Vector operator[](int cell) const {
    const std::uint16_t* top = first_ + 2 * (cell / 3 * stride_ + cell % 3 * kCellChannels);
    return _mm256_add_epi16(_mm256_mulhi_epu16(load_vector(top), upper_),
                            _mm256_mulhi_epu16(load_vector(top + stride_), lower_));
  }

 private:
  static Vector fraction(std::uint16_t position) {
    return _mm256_slli_epi16(_mm256_set1_epi16(static_cast<std::int16_t>(position)), 8);
  }

  const std::uint16_t* first_;
  std::ptrdiff_t stride_;
  Vector upper_;
  Vector lower_;
};

// Completes two reads, one in each half.
Vector fold(Vector first, Vector second) {
  return _mm256_add_epi16(_mm256_blend_epi32(first, second, 0xF0),
                          _mm256_permute2x128_si256(first, second, 0x21));
}

// The total of each half, in all its lanes.
Vector half_totals(Vector sums) {
  sums = _mm256_add_epi32(sums, _mm256_shuffle_epi32(sums, 0x4E));
  return _mm256_add_epi32(sums, _mm256_shuffle_epi32(sums, 0xB1));
}

Vector compress(Vector first, Vector second, Vector gain) {
  const Vector shares =
      _mm256_packus_epi16(_mm256_mulhi_epu16(first, gain), _mm256_mulhi_epu16(second, gain));
  const Vector middle = _mm256_avg_epu8(shares, _mm256_set1_epi8(kFirstKnee));
  return _mm256_min_epu8(_mm256_min_epu8(_mm256_adds_epu8(shares, shares), middle),
                         _mm256_avg_epu8(middle, _mm256_set1_epi8(kSecondKnee)));
}

// In batches, so that no work waits for the sum and the division before it.
void describe(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
              std::uint8_t* out) {
  constexpr int kBatch = 16;
  Vector values[kBatch][5];
  std::uint16_t gains[kBatch];
  for (; count > 0; count -= kBatch, taps += kBatch) {
    const int size = count < kBatch ? count : kBatch;
    for (int i = 0; i < size; ++i) {
      const CellReader read(cells, stride, taps[i]);
      // Packing takes the halves of two vectors in turn, which puts these cells in order.
      const Vector own[5] = {fold(read[0], read[2]), fold(read[1], read[3]), fold(read[4], read[6]),
                             fold(read[5], read[7]), fold(read[8], _mm256_setzero_si256())};
      Vector sums = _mm256_setzero_si256();
      for (int k = 0; k < 5; ++k) sums = _mm256_add_epi32(sums, add_pairs(values[i][k] = own[k]));
      sums = half_totals(sums);
      gains[i] = share_gain(_mm_cvtsi128_si32(_mm_add_epi32(low(sums), high(sums))), floor);
    }
    for (int i = 0; i < size; ++i, out += kDescriptorSize) {
      const Vector gain = _mm256_set1_epi16(static_cast<std::int16_t>(gains[i]));
      store_vector(out, compress(values[i][0], values[i][1], gain));
      store_vector(out + 32, compress(values[i][2], values[i][3], gain));
      _mm_storeu_si64(out + 64, low(compress(values[i][4], values[i][4], gain)));
    }
  }
}

// Two cells at a time. Of an odd count, the last is read twice.
void orient(const std::uint16_t* cells, int stride, const CellTap* taps, int count, float floor,
            std::uint8_t* out) {
  for (int i = 0; i < count; i += 2) {
    const int next = i + 1 < count ? i + 1 : i;
    const Vector values =
        fold(CellReader(cells, stride, taps[i])[0], CellReader(cells, stride, taps[next])[0]);
    const __m256 sums = _mm256_cvtepi32_ps(half_totals(add_pairs(values)));
    const __m256 gains = _mm256_div_ps(_mm256_set1_ps(kOrientationGain * kOrientationGain),
                                       _mm256_add_ps(sums, _mm256_set1_ps(floor)));
    const auto roots = [&](Vector some) {
      return _mm256_cvttps_epi32(_mm256_sqrt_ps(_mm256_mul_ps(_mm256_cvtepi32_ps(some), gains)));
    };
    const Vector words =
        _mm256_packs_epi32(roots(_mm256_unpacklo_epi16(values, _mm256_setzero_si256())),
                           roots(_mm256_unpackhi_epi16(values, _mm256_setzero_si256())));
    const Vector bytes = _mm256_packs_epi16(words, words);
    _mm_storeu_si64(out + i * kCellChannels, low(bytes));
    _mm_storeu_si64(out + next * kCellChannels, high(bytes));
  }
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
