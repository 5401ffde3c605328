// The kernels that need no intrinsics, compiled once for each instruction set. Everything here has
// internal linkage, or the linker could hand an AVX copy to baseline code.
#pragma once

#include <cstring>

#include "simd/kernels.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

#if defined(__GNUC__) && !defined(PDMCORE_SCALAR)
using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
#else
struct Lanes {
  float lane[kLanes];

  float& operator[](int i) { return lane[i]; }
  float operator[](int i) const { return lane[i]; }
  Lanes& operator+=(const Lanes& other) {
    for (int i = 0; i < kLanes; ++i) lane[i] += other[i];
    return *this;
  }
  friend Lanes operator+(Lanes left, const Lanes& right) { return left += right; }
  friend Lanes operator+(Lanes left, float right) {
    for (float& value : left.lane) value += right;
    return left;
  }
  friend Lanes operator*(Lanes left, const Lanes& right) {
    for (int i = 0; i < kLanes; ++i) left[i] *= right[i];
    return left;
  }
  friend Lanes operator*(Lanes left, float right) {
    for (float& value : left.lane) value *= right;
    return left;
  }
};
#endif

Lanes load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

void store(float* to, const Lanes& lanes) { std::memcpy(to, &lanes, sizeof lanes); }

// What turns a descriptor's values into shares, with 16 fractional bits.
std::uint16_t share_gain(int sum, float floor) {
  const float gain = kWholeShare * 65536 / (static_cast<float>(sum) + floor);
  return static_cast<std::uint16_t>(gain < 65535 ? gain : 65535);
}

// Keeps several sums going, over more columns or else over two rows, so that none has to wait for
// its own last addition.
template <int kVectors>
void add_columns(MatrixView matrix, int column, const float* weights, float* out) {
  constexpr int kRows = kVectors <= 4 ? 2 : 1;
  Lanes sums[kRows][kVectors] = {};
  const auto add = [&](int r, Lanes* to) {
    const float* row = matrix.values + static_cast<std::ptrdiff_t>(r) * matrix.stride + column;
    for (int k = 0; k < kVectors; ++k) to[k] += load(row + k * kLanes) * weights[r];
  };
  int r = 0;
  for (; r + kRows <= matrix.rows; r += kRows) {
    for (int i = 0; i < kRows; ++i) add(r + i, sums[i]);
  }
  if (r < matrix.rows) add(r, sums[0]);
  for (int k = 0; k < kVectors; ++k) {
    if constexpr (kRows == 2) sums[0][k] += sums[1][k];
    store(out + column + k * kLanes, load(out + column + k * kLanes) + sums[0][k]);
  }
}

void add_rows(MatrixView matrix, int columns, const float* weights, float* out) {
  using Part = void (*)(MatrixView, int, const float*, float*);
  constexpr Part kParts[] = {add_columns<1>, add_columns<2>, add_columns<3>, add_columns<4>,
                             add_columns<5>, add_columns<6>, add_columns<7>, add_columns<8>,
                             add_columns<9>, add_columns<10>};
  constexpr int kWidest = 10 * kLanes;
  for (int c = 0; c < columns; c += kWidest) {
    kParts[(columns - c < kWidest ? columns - c : kWidest) / kLanes - 1](matrix, c, weights, out);
  }
}

void dot_rows(MatrixView matrix, const float* vector, float* out) {
  const float* row = matrix.values;
  for (int r = 0; r < matrix.rows; ++r, row += matrix.stride) {
    Lanes even{};
    Lanes odd{};
    int c = 0;
    for (; c + kLanes < matrix.stride; c += 2 * kLanes) {
      even += load(row + c) * load(vector + c);
      odd += load(row + c + kLanes) * load(vector + c + kLanes);
    }
    if (c < matrix.stride) even += load(row + c) * load(vector + c);
    const Lanes sum = even + odd;
    out[r] = ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
  }
}

// Four rows of left · right, over kVectors vectors from `column` on.
template <int kVectors>
void multiply_block(const float* left, int left_stride, MatrixView right, int column, float* out) {
  Lanes sums[4][kVectors] = {};
  const float* row = right.values + column;
  for (int i = 0; i < right.rows; ++i, row += right.stride) {
    for (int r = 0; r < 4; ++r) {
      for (int k = 0; k < kVectors; ++k)
        sums[r][k] += load(row + k * kLanes) * left[r * left_stride + i];
    }
  }
  for (int r = 0; r < 4; ++r) {
    for (int k = 0; k < kVectors; ++k)
      store(out + r * right.stride + column + k * kLanes, sums[r][k]);
  }
}

// Gaussian elimination on the lower triangle, from the last row up.
void solve_product(MatrixView left, MatrixView right, const float* diagonal, float* work,
                   float* terms) {
  const int size = left.rows;
  const auto row = [&](int r) { return work + static_cast<std::ptrdiff_t>(r) * right.stride; };
  for (int r = 0; r < size; r += 4) {
    const float* weights = left.values + static_cast<std::ptrdiff_t>(r) * left.stride;
    int c = 0;
    for (; c + kLanes <= r; c += 2 * kLanes)
      multiply_block<2>(weights, left.stride, right, c, row(r));
    if (c <= r) multiply_block<1>(weights, left.stride, right, c, row(r));
  }
  for (int r = 0; r < size; ++r) row(r)[r] += diagonal[r];

  for (int pivot = size - 1; pivot > 0; --pivot) {
    const float* source = row(pivot);
    const float inverse = -1 / source[pivot];
    const float term = terms[pivot];
    for (int r = pivot - 1; r >= 0; --r) {
      const float factor = source[r] * inverse;
      for (int c = 0; c <= r; c += kLanes)
        store(row(r) + c, load(row(r) + c) + load(source + c) * factor);
      terms[r] += factor * term;
    }
  }
  for (int c = 0; c < size; ++c) {
    const float value = terms[c] /= row(c)[c];
    for (int r = c + 1; r < size; ++r) terms[r] -= row(r)[c] * value;
  }
}

void warp_mesh(const Mesh& mesh, const float* points, const float* turn, float* x, float* y) {
  int begin = 0;
  for (int t = 0; t < mesh.triangles; ++t) {
    const float* p0 = points + 2 * mesh.corners[3 * t];
    const float* p1 = points + 2 * mesh.corners[3 * t + 1];
    const float* p2 = points + 2 * mesh.corners[3 * t + 2];
    // A triangle's last vector spills into the next triangle's pixels, which then overwrite it.
    for (int i = begin; i < mesh.ends[t]; i += kLanes) {
      const Lanes u = load(mesh.u + i);
      const Lanes v = load(mesh.v + i);
      const Lanes dx = load(mesh.dx + i);
      const Lanes dy = load(mesh.dy + i);
      store(x + i, u * (p1[0] - p0[0]) + v * (p2[0] - p0[0]) + dx * turn[0] + dy * turn[1] + p0[0]);
      store(y + i, u * (p1[1] - p0[1]) + v * (p2[1] - p0[1]) + dx * turn[2] + dy * turn[3] + p0[1]);
    }
    begin = mesh.ends[t];
  }
}

void slide_profiles(const std::int16_t* __restrict samples, int stride, int planes, int length,
                    float floor, float* __restrict out) {
  // Colour differences are small beside those of brightness; doubling brings them nearer.
  constexpr int kColourGain = 2;
  int sums[kLanes] = {};
  float* value = out;
  for (int plane = 0; plane < planes; ++plane) {
    const int own_gain = plane == 0 ? 0 : kColourGain;
    const int grey_gain = plane == 0 ? 1 : -kColourGain;
    for (int i = 0; i < length; ++i, value += kLanes) {
      const std::int16_t* grey = samples + i;
      const std::int16_t* own = grey + plane * stride;
#pragma GCC unroll 1
      for (int lane = 0; lane < kLanes; ++lane) {
        const int step =
            own_gain * (own[lane + 1] - own[lane]) + grey_gain * (grey[lane + 1] - grey[lane]);
        sums[lane] += step < 0 ? -step : step;
        value[lane] = static_cast<float>(step);
      }
    }
  }
  float gains[kLanes];
  for (int lane = 0; lane < kLanes; ++lane)
    gains[lane] = 1 / (static_cast<float>(sums[lane]) + floor);
  for (float* at = out; at < value; at += kLanes) store(at, load(at) * load(gains));
}

void mahalanobis(float* profiles, int size, const float* mean, const float* whitening,
                 float* costs) {
  for (int i = 0; i < size; ++i)
    store(profiles + i * kLanes, load(profiles + i * kLanes) + -mean[i]);
  Lanes total{};
  int row = 0;
  for (; row + 4 <= size; row += 4) {
    const float* rows[4] = {whitening, whitening + row + 1, whitening + 2 * row + 3,
                            whitening + 3 * row + 6};
    Lanes sums[4] = {};
    for (int i = 0; i <= row; ++i) {
      const Lanes value = load(profiles + i * kLanes);
      for (int k = 0; k < 4; ++k) sums[k] += value * rows[k][i];
    }
    for (int k = 0; k < 4; ++k) {
      for (int i = 1; i <= k; ++i)
        sums[k] += load(profiles + (row + i) * kLanes) * rows[k][row + i];
      total += sums[k] * sums[k];
    }
    whitening += 4 * row + 10;
  }
  for (; row < size; ++row) {
    Lanes sum{};
    for (int i = 0; i <= row; ++i) sum += load(profiles + i * kLanes) * whitening[i];
    total += sum * sum;
    whitening += row + 1;
  }
  store(costs, total);
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
