// The arguments of `Kernels::convolve`. Like kernels.hpp, this holds plain data alone.
#pragma once

#include <cstdint>

namespace pdmcore {

/// A convolution multiplies this many neighbouring input bytes by as many weights at a time.
inline constexpr int kBytesAtOnce = 4;

/// One layer of a network. Maps are stored pixel by pixel, each with all its channels, so a row of
/// a window is one run of bytes. An output is (inputs · weights) × scale + offset.
struct Convolution {
  const std::uint8_t* input;  ///< the first window's corner; values are at most kMaxFeature
  int input_stride;           ///< bytes from one row of the input to the next
  int window_rows;
  int window_bytes;  ///< in one row of a window; a multiple of kBytesAtOnce
  int step_across;   ///< bytes from one window to the next on its right
  int step_down;     ///< bytes from one window to the next below it

  /// [window row][window_bytes / kBytesAtOnce][channel][kBytesAtOnce]
  const std::int8_t* weights;
  const float* scales;
  const float* offsets;
  int channels;  ///< of the output; a multiple of kLanes

  int side;           ///< of the square output, in pixels; even
  int output_stride;  ///< values from one row of the output to the next
  /// One of these is null. Bytes are rounded, and kept from 0 to kMaxFeature, which is the ReLU.
  std::uint8_t* bytes;
  float* floats;

  /// The part of the output to compute: an even number of rows, and whole groups of kLanes.
  int first_row;
  int end_row;
  int first_channel;
  int end_channel;
};

}  // namespace pdmcore
