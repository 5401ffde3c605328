// What one object looks like, as colours at fixed places among its landmarks.
//
// It needs nothing from the model but the points, and it moves, turns and deforms with them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "pdmcore/geometry.hpp"
#include "pdmcore/image.hpp"

namespace pdmcore {

struct Appearance {
  static constexpr int kSamples = 96;
  using Channel = std::array<std::uint8_t, kSamples>;

  Channel blue{};
  Channel green{};
  Channel red{};
};

/// How unlike two appearances are, in natural logarithms of brightness: about 0.02 from one frame
/// to the next, and 0.2 between two people. Light that changes evenly counts for little, and so
/// does an occluder over less than half of the object.
float difference(const Appearance& first, const Appearance& second);

/// A much cheaper measure in the same unit, which makes no allowance for light or occluders.
float raw_difference(const Appearance& first, const Appearance& second);

class AppearanceSampler {
 public:
  explicit AppearanceSampler(int point_count);

  /// A place outside the image reads the nearest edge pixel.
  [[nodiscard]] Appearance sample(const ImageView& image, std::span<const Point> points,
                                  Point shift = {}) const;

 private:
  /// A place on the line from one landmark to another.
  struct Place {
    int from = 0;
    int to = 0;
    float share = 0;
  };

  std::array<Place, Appearance::kSamples> places_;
};

/// Measures how much whole frames change. That tells a video from a series of stills, which
/// timestamps cannot do.
class SceneChange {
 public:
  /// The `raw_difference` between this frame and that of the last call.
  float change(const ImageView& frame);

 private:
  AppearanceSampler sampler_{4};
  Appearance last_;
};

}  // namespace pdmcore
