// The kernels on floats, compiled once for each instruction set. Their last bits differ between
// processors that fuse a product with a sum and those that do not.
#pragma once

#include "simd/kernels.hpp"
#include "simd/vectors/floats.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// sum += values × weight
PDMCORE_INLINE void add_scaled(Floats& sum, const float* values, float weight) {
  sum = multiply_add(load_floats(values), splat_floats(weight), sum);
}

PDMCORE_INLINE float total(const Floats& values) {
  float lane[kLanes];
  store_floats(lane, values);
  return ((lane[0] + lane[4]) + (lane[2] + lane[6])) + ((lane[1] + lane[5]) + (lane[3] + lane[7]));
}

// Keeps several sums going, over more columns or else over two rows, so that none has to wait for
// its own last addition.
template <int kVectors>
void add_columns(MatrixView matrix, int column, int vectors, const float* weights, float* out) {
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) return add_columns<kVectors - 1>(matrix, column, vectors, weights, out);
  }
  constexpr int kMostForTwoRows = kVectorRegisters >= 16 ? 4 : 2;
  constexpr int kRows = kVectors <= kMostForTwoRows ? 2 : 1;
  Floats sums[kRows][kVectors] = {};
  const auto add_row = [&](int r, Floats* to) {
    const float* row = matrix.values + static_cast<std::ptrdiff_t>(r) * matrix.stride + column;
    for (int k = 0; k < kVectors; ++k) add_scaled(to[k], row + k * kLanes, weights[r]);
  };
  int r = 0;
  for (; r + kRows <= matrix.rows; r += kRows) {
    for (int i = 0; i < kRows; ++i) add_row(r + i, sums[i]);
  }
  if (r < matrix.rows) add_row(r, sums[0]);
  for (int k = 0; k < kVectors; ++k) {
    if constexpr (kRows == 2) sums[0][k] = add(sums[0][k], sums[1][k]);
    float* to = out + column + k * kLanes;
    store_floats(to, add(load_floats(to), sums[0][k]));
  }
}

void add_rows(MatrixView matrix, int columns, const float* weights, float* out) {
  constexpr int kWidest = kVectorRegisters >= 16 ? 10 : 6;
  for (int c = 0; c < columns; c += kWidest * kLanes) {
    add_columns<kWidest>(matrix, c, (columns - c) / kLanes, weights, out);
  }
}

void dot_rows(MatrixView matrix, const float* vector, float* out) {
  const float* row = matrix.values;
  for (int r = 0; r < matrix.rows; ++r, row += matrix.stride) {
    const auto add_at = [&](int c, Floats& sum) {
      sum = multiply_add(load_floats(row + c), load_floats(vector + c), sum);
    };
    Floats even{};
    Floats odd{};
    int c = 0;
    for (; c + kLanes < matrix.stride; c += 2 * kLanes) {
      add_at(c, even);
      add_at(c + kLanes, odd);
    }
    if (c < matrix.stride) add_at(c, even);
    out[r] = total(add(even, odd));
  }
}

// Four rows of left · right, over kVectors vectors from `column` on.
template <int kVectors>
void multiply_block(const float* left, int left_stride, MatrixView right, int column, float* out) {
  Floats sums[4][kVectors] = {};
  const float* row = right.values + column;
  for (int i = 0; i < right.rows; ++i, row += right.stride) {
    for (int r = 0; r < 4; ++r) {
      for (int k = 0; k < kVectors; ++k)
        add_scaled(sums[r][k], row + k * kLanes, left[r * left_stride + i]);
    }
  }
  for (int r = 0; r < 4; ++r) {
    for (int k = 0; k < kVectors; ++k)
      store_floats(out + r * right.stride + column + k * kLanes, sums[r][k]);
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
    for (; kVectorRegisters >= 16 && c + kLanes <= r; c += 2 * kLanes)
      multiply_block<2>(weights, left.stride, right, c, row(r));
    for (; c <= r; c += kLanes) multiply_block<1>(weights, left.stride, right, c, row(r));
  }
  for (int r = 0; r < size; ++r) row(r)[r] += diagonal[r];

  for (int pivot = size - 1; pivot > 0; --pivot) {
    const float* source = row(pivot);
    const float inverse = -1 / source[pivot];
    const float term = terms[pivot];
    for (int r = pivot - 1; r >= 0; --r) {
      const float factor = source[r] * inverse;
      for (int c = 0; c <= r; c += kLanes) {
        Floats values = load_floats(row(r) + c);
        add_scaled(values, source + c, factor);
        store_floats(row(r) + c, values);
      }
      terms[r] += factor * term;
    }
  }
  for (int c = 0; c < size; ++c) {
    const float value = terms[c] /= row(c)[c];
    for (int r = c + 1; r < size; ++r) terms[r] -= row(r)[c] * value;
  }
}

void warp_mesh(const Mesh& shared, const float* points, const float* shared_turn, float* x,
               float* y) {
  // Copies, which the compiler knows that no store changes.
  const Mesh mesh = shared;
  const float turn[4] = {shared_turn[0], shared_turn[1], shared_turn[2], shared_turn[3]};
  int begin = 0;
  for (int t = 0; t < mesh.triangles; ++t) {
    const float* first = points + 2 * mesh.corners[3 * t];
    const float* second = points + 2 * mesh.corners[3 * t + 1];
    const float* third = points + 2 * mesh.corners[3 * t + 2];
    const float origin[2] = {first[0], first[1]};
    const float along_u[2] = {second[0] - first[0], second[1] - first[1]};
    const float along_v[2] = {third[0] - first[0], third[1] - first[1]};
    const int end = mesh.ends[t];
    // A triangle's last vector spills into the next triangle's pixels, which then overwrite it.
    for (int i = begin; i < end; i += kLanes) {
      const auto along = [&](int axis) {
        Floats position = splat_floats(origin[axis]);
        add_scaled(position, mesh.u + i, along_u[axis]);
        add_scaled(position, mesh.v + i, along_v[axis]);
        add_scaled(position, mesh.dx + i, turn[2 * axis]);
        add_scaled(position, mesh.dy + i, turn[2 * axis + 1]);
        return position;
      };
      const Floats xs = along(0);
      const Floats ys = along(1);
      store_floats(x + i, xs);
      store_floats(y + i, ys);
    }
    begin = end;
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
      PDMCORE_UNROLL(1)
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
  for (float* at = out; at < value; at += kLanes)
    store_floats(at, multiply(load_floats(at), load_floats(gains)));
}

void mahalanobis(float* profiles, int size, const float* mean, const float* whitening,
                 float* costs) {
  for (int i = 0; i < size; ++i) {
    float* values = profiles + i * kLanes;
    store_floats(values, add(load_floats(values), splat_floats(-mean[i])));
  }
  Floats squares{};
  int row = 0;
  for (; row + 4 <= size; row += 4) {
    const float* rows[4] = {whitening, whitening + row + 1, whitening + 2 * row + 3,
                            whitening + 3 * row + 6};
    Floats sums[4] = {};
    for (int i = 0; i <= row; ++i) {
      for (int k = 0; k < 4; ++k) add_scaled(sums[k], profiles + i * kLanes, rows[k][i]);
    }
    for (int k = 0; k < 4; ++k) {
      for (int i = 1; i <= k; ++i)
        add_scaled(sums[k], profiles + (row + i) * kLanes, rows[k][row + i]);
      squares = multiply_add(sums[k], sums[k], squares);
    }
    whitening += 4 * row + 10;
  }
  for (; row < size; ++row) {
    Floats sum{};
    for (int i = 0; i <= row; ++i) add_scaled(sum, profiles + i * kLanes, whitening[i]);
    squares = multiply_add(sum, sum, squares);
    whitening += row + 1;
  }
  store_floats(costs, squares);
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
