// The inner loops, as one table for each instruction set.
//
// The integer kernels give the same bits everywhere: plain.cpp defines them, and vectorised/ has
// them over the vector layer. The rest are in float_kernels.hpp. This header is read by files built
// for different processors, so it holds plain data and no inline code.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pdmcore/image.hpp"
#include "simd/convolution.hpp"

namespace pdmcore {

/// The floats in a vector.
inline constexpr int kLanes = 8;

// The constants from here to kDiagonal define the features that trained weights read. They are
// frozen by format version 1: other values need a new kind of features.

/// Samples have 4 fractional bits, so a grey level is this many units.
inline constexpr float kSampleUnits = 16;
/// A cell holds the gradient's strength in 8 directions, summed over 2×2 samples.
inline constexpr int kCellChannels = 8;
/// Cells are blurred in square blocks of this side.
inline constexpr int kBlurredSide = 4;
/// A descriptor is 3×3 blurred cells, two cells apart.
inline constexpr int kDescriptorSize = 72;
/// Features are shares of the gradient, compressed so that strong edges do not drown weak ones, and
/// kept from 0 to 127, within which a pair of byte products cannot overflow 16 bits.
inline constexpr int kMaxFeature = 127;
/// A lone cell's feature is this times the square root of its share.
inline constexpr float kOrientationGain = 160;
/// A descriptor's shares are bytes, in these units. Three lines stand in for their square root:
/// x + x, the mean of x and kFirstKnee, and the mean of that and kSecondKnee.
inline constexpr float kWholeShare = 2800;
inline constexpr int kFirstKnee = 20;
inline constexpr int kSecondKnee = 36;
/// cos 45°, with 15 fractional bits.
inline constexpr int kDiagonal = 23170;

/// The fractional bits of `Kernels::tint`. With more, its sums would not fit 16 bits.
inline constexpr int kTintBits = 5;

/// The vector kernel reduces this many pixels of a row at a time.
inline constexpr int kReducedAtOnce = 16;

/// Rows of deep values, and where to put them as grey levels.
struct Conversion {
  ValueRange range;
  const std::uint8_t* values;
  std::ptrdiff_t row_step;  ///< in bytes
  int count;                ///< in each row; they follow each other
  int rows;
  std::uint8_t* out;
  int out_stride;
};

/// The source pixels behind a reduced image. Output i of a row averages two rows, and
/// min(factor, 4) pixels from i × factor on, and four bytes of each pixel.
struct Taps {
  const std::uint8_t* upper;
  const std::uint8_t* lower;
  std::ptrdiff_t row_step;  ///< from one output row's source to the next's
  std::ptrdiff_t pixel_stride;
  std::ptrdiff_t bytes[4];
  int factor;
};

/// An 8-bit image in which each entry holds a pixel (low byte) and the one below it (high byte),
/// so that one 32-bit load brings all four corners of a bilinear sample.
struct Plane {
  const std::uint16_t* pairs;
  int stride;
  int width;
  int height;
};

/// A position or a step in a plane, with 16 fractional bits. Sums wrap round.
struct Fixed {
  std::uint32_t x;
  std::uint32_t y;
};

/// The first cell that a read touches, with 8 fractional bits.
struct CellTap {
  std::uint16_t x;
  std::uint16_t y;
};

/// Rows of floats, each padded with zeros to `stride`, a multiple of kLanes.
struct MatrixView {
  const float* values;
  int rows;
  int stride;
};

/// Texture pixels, sorted by triangle. A pixel lies at p0 + u (p1 − p0) + v (p2 − p0), plus an
/// offset (dx, dy) that turns with the pose. All four arrays have kLanes spare entries.
struct Mesh {
  const std::int32_t* corners;  ///< three point indices a triangle
  const std::int32_t* ends;     ///< one past each triangle's last pixel
  int triangles;
  const float* u;
  const float* v;
  const float* dx;
  const float* dy;
};

struct Kernels {
  const char* name;

  /// Scales values from 0 to 255, to within a rounding. NaN becomes 0.
  void (*convert)(const Conversion& job);
  /// Writes pixels of a Plane, and so also the high bytes of the row above. Except in the scalar
  /// table, this needs `columns` ≥ kReducedAtOnce, every byte within a pixel of at most 4 bytes,
  /// and 16 readable bytes at each tap.
  void (*reduce)(const Taps& taps, int columns, int rows, std::uint16_t* out, int stride);
  /// Writes one row of a Plane, `own`, and so also the high bytes of the row `above`. A pixel is
  /// the low byte of `luma` × `gain` + its offset, less kTintBits bits, and kept from 0 to 255.
  void (*tint)(const std::uint16_t* luma, std::uint16_t gain, const std::int16_t* offsets,
               int columns, std::uint16_t* above, std::uint16_t* own);
  /// Bilinear samples, with 4 fractional bits. `columns` is a multiple of kLanes, and `rows` is
  /// even. A position outside the plane reads its nearest edge.
  void (*sample_grid)(const Plane& plane, Fixed origin, Fixed across, Fixed down, int columns,
                      int rows, std::int16_t* out, int out_stride);
  /// The same at any positions. `count` is rounded up to a multiple of 2 × kLanes.
  void (*sample_points)(const Plane& plane, const float* x, const float* y, int count,
                        std::int16_t* out);
  /// `rows` of 8 × `blocks` cells, from 2 × `rows` + 2 rows of 16 × `blocks` + 2 samples.
  void (*bin_gradients)(const std::int16_t* samples, int stride, int blocks, int rows,
                        std::uint16_t* cells, int cell_stride);
  /// A row of blocks of cells under a 3×3 binomial filter, from two more cells each way. Both have
  /// the same stride.
  void (*blur_cells)(const std::uint16_t* cells, int stride, int blocks, std::uint16_t* out);
  /// One descriptor from the 6×6 blurred cells at each tap. `floor` is added to the sum that
  /// normalises it.
  void (*describe)(const std::uint16_t* cells, int stride, const CellTap* taps, int count,
                   float floor, std::uint8_t* out);
  /// One normalised cell from the 2×2 blurred cells at each tap.
  void (*orient)(const std::uint16_t* cells, int stride, const CellTap* taps, int count,
                 float floor, std::uint8_t* out);
  /// Weights times features. `rows` is a multiple of 4, and `size` of 32. Each four rows are stored
  /// together, 32 bytes of each in turn, so that memory is read in one stream.
  void (*dot_bytes)(const std::int8_t* weights, int rows, int size, const std::uint8_t* features,
                    std::int32_t* out);
  /// Slides a window of `rows` × `size` weights along a map, one cell at a time. `size` is a
  /// multiple of 32, and `count` is rounded up to a multiple of 4.
  void (*correlate)(const std::int8_t* weights, int rows, int size, const std::uint8_t* map,
                    int stride, int count, std::int32_t* out);
  /// One layer of a network.
  void (*convolve)(const Convolution& layer);

  /// out[0..columns) += Σ weights[r] × row r. `columns` is a multiple of kLanes.
  void (*add_rows)(MatrixView matrix, int columns, const float* weights, float* out);
  /// out[r] = row r · vector, where the vector is padded as the rows are.
  void (*dot_rows)(MatrixView matrix, const float* vector, float* out);
  /// Solves (left · right + diagonal) x = `terms` in place, for a symmetric positive system of
  /// `left.rows` unknowns. `work` has the stride of `right`, and `left.rows` rows rounded up to a
  /// multiple of 4, as has the storage of `left`.
  void (*solve_product)(MatrixView left, MatrixView right, const float* diagonal, float* work,
                        float* terms);
  /// The piecewise-affine warp. `points` are (x, y) pairs, and `turn` is a 2×2 matrix by rows.
  void (*warp_mesh)(const Mesh& mesh, const float* points, const float* turn, float* x, float* y);
  /// The normalised derivative profiles, `length` a plane, that start at each of kLanes successive
  /// samples: out[value][lane]. Planes after the first are taken as differences from it.
  void (*slide_profiles)(const std::int16_t* samples, int stride, int planes, int length,
                         float floor, float* out);
  /// |W (profile − mean)|² for each lane, where `whitening` packs a lower triangle by rows.
  void (*mahalanobis)(float* profiles, int size, const float* mean, const float* whitening,
                      float* costs);
};

extern const Kernels kScalarKernels;
extern const Kernels kPortableKernels;
extern const Kernels kNeonDotKernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;

const Kernels& active_kernels();

}  // namespace pdmcore
