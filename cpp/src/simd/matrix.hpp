// Weights in the layouts that the kernels read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

#include "base/numeric.hpp"
#include "simd/kernels.hpp"

namespace pdmcore {

template <typename T>
struct CacheAligned {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  CacheAligned() = default;
  template <typename Other>
  explicit CacheAligned(const CacheAligned<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kLine));
  }
  void deallocate(T* values, std::size_t /*count*/) { ::operator delete(values, kLine); }
  bool operator==(const CacheAligned&) const = default;
};

template <typename T>
using Buffer = std::vector<T, CacheAligned<T>>;

/// Floats by rows, each padded with zeros to whole vectors.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns)
      : rows_(rows),
        stride_(round_up(columns, kLanes)),
        values_(static_cast<std::size_t>(rows) * stride_) {}
  Matrix(int rows, int columns, std::span<const float> values) : Matrix(rows, columns) {
    for (int r = 0; r < rows; ++r) {
      std::copy_n(values.data() + static_cast<std::size_t>(r) * columns, columns, row(r));
    }
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int stride() const { return stride_; }
  float* row(int r) { return values_.data() + static_cast<std::size_t>(r) * stride_; }
  [[nodiscard]] const float* row(int r) const {
    return values_.data() + static_cast<std::size_t>(r) * stride_;
  }
  /// All the rows, with their padding.
  std::span<float> values() { return values_; }
  [[nodiscard]] MatrixView view(int first, int count) const { return {row(first), count, stride_}; }
  [[nodiscard]] MatrixView view() const { return view(0, rows_); }

 private:
  int rows_ = 0;
  int stride_ = 0;
  Buffer<float> values_;
};

/// Bytes by rows, padded with zeros and interleaved as `Kernels::dot_bytes` reads them.
class ByteMatrix {
 public:
  ByteMatrix() = default;
  ByteMatrix(int rows, int columns, std::span<const std::int8_t> values)
      : rows_(round_up(rows, 4)),
        size_(round_up(columns, 32)),
        values_(static_cast<std::size_t>(rows_) * size_) {
    for (int r = 0; r < rows; ++r) {
      std::int8_t* group = values_.data() + static_cast<std::size_t>(r / 4 * 4) * size_;
      for (int c = 0; c < columns; c += 32) {
        std::copy_n(values.data() + static_cast<std::size_t>(r) * columns + c,
                    std::min(32, columns - c), group + 4 * c + r % 4 * 32);
      }
    }
  }

  /// Both include the padding.
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int size() const { return size_; }
  /// The rows from `first`, a multiple of 4, on.
  [[nodiscard]] const std::int8_t* from(int first) const {
    return values_.data() + static_cast<std::size_t>(first) * size_;
  }

 private:
  int rows_ = 0;
  int size_ = 0;
  Buffer<std::int8_t> values_;
};

}  // namespace pdmcore
