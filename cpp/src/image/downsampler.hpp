// Makes parts of one pyramid level from the image.
//
// A level is reduced straight from the source by a power of two, from at most 8 source pixels for
// each of its own, so its cost follows the search's resolution and not the object's size.
#pragma once

#include <span>

#include "image/colours.hpp"
#include "pdmcore/geometry.hpp"
#include "pdmcore/image.hpp"
#include "simd/kernels.hpp"

namespace pdmcore {

/// How many source rows are read for each row of a level.
/// kFull reads two.
/// kSparse reads one. That halves the wait for memory, but adds a little noise.
/// kRough lets the pyramid choose: it reads one at the factors where that does no harm.
enum class Detail { kSparse, kRough, kFull };

class Downsampler {
 public:
  static constexpr int kMostRows = 8;  ///< of one call

  Downsampler() = default;
  /// The plane begins at the level's pixel (`column`, `row`).
  Downsampler(const ImageView& image, int factor, Detail detail, int column, int row);

  /// From the plane's coordinates to the image's.
  [[nodiscard]] const Pose& to_image() const { return to_image_; }

  /// Writes the columns from `begin` to `end` in some rows of each Plane, and perhaps a few columns
  /// before them. Plane 0 is grey, (B + 2G + R) / 4; 1 is blue, and 2 is red. If the grey of a YUV
  /// image is wanted alone, it is the luma.
  void reduce(std::span<std::uint16_t* const> planes, int begin, int end, int row, int rows,
              int stride) const;

 private:
  /// `out` is where column `origin` of row `row` goes.
  void reduce_plane(int plane, int begin, int end, int row, int rows, std::uint16_t* out,
                    int origin, int stride) const;
  void reduce_yuv(std::span<std::uint16_t* const> planes, int begin, int end, int row, int rows,
                  int stride) const;

  YuvColours colours_;
  int first_column_ = 0;
  int first_row_ = 0;
  Taps taps_{};
  ValueRange range_;
  Pose to_image_;
  int vector_columns_ = 0;  ///< how many columns the vector kernel may read in any row
  int vector_rows_ = 0;     ///< in how many rows it may read every column
};

}  // namespace pdmcore
