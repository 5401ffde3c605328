// A network's input: a square of the image, resampled and normalised by its own mean and contrast.
#pragma once

#include "image/pyramid.hpp"
#include "parts/network/byte_map.hpp"

namespace pdmcore {

/// The constants here and in crop.cpp give a network's weights their meaning: they are frozen.
class Crop {
 public:
  /// Grey, blue less grey, red less grey, and one that is not used.
  static constexpr int kChannels = kBytesAtOnce;
  /// The byte of an average sample, and how many levels one standard deviation of the grey spans.
  static constexpr int kMean = 64;
  static constexpr int kDeviation = 20;

  /// A grey crop's other channels would all hold kMean, so its map leaves them out.
  static constexpr int channels_for(int planes) { return planes == 1 ? 1 : kChannels; }

  Crop() = default;
  /// `planes` is 1 for grey or 3 for colour, and `side` a multiple of kLanes.
  Crop(int side, int planes);

  /// How many samples a pyramid needs room for.
  [[nodiscard]] int reach() const;

  /// Samples the square that `window` maps into the image, from the one of side 1 about the origin.
  /// If the deadline passes, the map means nothing.
  void sample(Pyramid& pyramid, Deadline& deadline, const Pose& window);
  [[nodiscard]] const ByteMap& map() const { return map_; }

 private:
  void normalise();
  void interleave();

  int planes_ = 1;
  Buffer<std::int16_t> samples_;  ///< plane after plane
  ByteMap map_;
};

}  // namespace pdmcore
