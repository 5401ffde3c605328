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

void blur_row(const std::uint16_t* __restrict upper, const std::uint16_t* __restrict lower,
              const std::uint16_t* __restrict above, int count, std::uint16_t* __restrict out) {
  const auto column = [&](int i) {
    return static_cast<std::uint16_t>((upper[i] & 255) + 2 * (lower[i] & 255) + (lower[i] >> 8));
  };
  const auto put = [&](int i, int left, int right) {
    const auto sum = static_cast<std::uint16_t>(column(left) + 2 * column(i) + column(right) + 8);
    out[i] = static_cast<std::uint16_t>(above[i] >> 8 | sum >> 4 << 8);
  };
  for (int i = 1; i < count - 1; ++i) put(i, i - 1, i + 1);
  put(0, 0, count > 1 ? 1 : 0);
  put(count - 1, count > 1 ? count - 2 : 0, count - 1);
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
