#include "track/appearance.hpp"

#include <cstdlib>
#include <utility>

#include "base/numeric.hpp"
#include "image/colours.hpp"
#include "image/deep.hpp"

namespace pdmcore {
namespace {

constexpr int kSamples = Appearance::kSamples;
using Values = std::array<float, kSamples>;

// Places lie between these shares of the way from one landmark to another. They keep off the
// landmarks themselves, which lie on edges, where a small error changes the colour most.
constexpr float kNearestShare = 0.1F;
constexpr float kFurthestShare = 0.5F;
// Multiples of these two irrational numbers spread evenly over 0 to 1, and independently.
constexpr float kGoldenStep = 0.618034F;
constexpr float kPlasticStep = 0.754878F;

// This many grey levels are added before taking a logarithm, so that dark noise counts for little.
constexpr float kDarkLevel = 16;
// The weights of a change of tint and of overall brightness. A change of pattern has a weight of 1.
// They were tuned to tell people apart on the IMM and LFPW faces, and to keep ids in real video.
constexpr float kTintWeight = 0.5F;
constexpr float kBrightnessWeight = 0.1F;

int nearest_index(float position, int size) {
  return static_cast<int>(bounded(position + 0.5F, 0, static_cast<float>(size - 1)));
}

float fraction(float value) { return value - std::floor(value); }

float median(Values values) {
  std::ranges::nth_element(values, values.begin() + kSamples / 2);
  return values[kSamples / 2];
}

float log_ratio(float first, float second) {
  return std::log((first + kDarkLevel) / (second + kDarkLevel));
}

float grey(const Appearance& appearance, int i) {
  return static_cast<float>(appearance.blue[i] + 2 * appearance.green[i] + appearance.red[i]) / 4;
}

}  // namespace

float difference(const Appearance& first, const Appearance& second) {
  Values grey_changes;
  Values blue_tints;
  Values red_tints;
  for (int i = 0; i < kSamples; ++i) {
    const float green_change = log_ratio(first.green[i], second.green[i]);
    grey_changes[i] = log_ratio(grey(first, i), grey(second, i));
    blue_tints[i] = log_ratio(first.blue[i], second.blue[i]) - green_change;
    red_tints[i] = log_ratio(first.red[i], second.red[i]) - green_change;
  }
  const float brightness = median(grey_changes);
  for (float& change : grey_changes) change = std::abs(change - brightness);
  const float pattern = median(grey_changes);
  const float tint = length({median(blue_tints), median(red_tints)});
  return pattern + kTintWeight * tint + kBrightnessWeight * std::abs(brightness);
}

float raw_difference(const Appearance& first, const Appearance& second) {
  int change = 0;
  int brightness = 0;
  for (const auto channel : {&Appearance::blue, &Appearance::green, &Appearance::red}) {
    for (int i = 0; i < kSamples; ++i) {
      change += std::abs((first.*channel)[i] - (second.*channel)[i]);
      brightness += (first.*channel)[i];
    }
  }
  return static_cast<float>(change) / (static_cast<float>(brightness) + 3 * kSamples * kDarkLevel);
}

AppearanceSampler::AppearanceSampler(int point_count) {
  for (int i = 0; i < kSamples; ++i) {
    const auto step = static_cast<float>(i);
    const auto others = static_cast<float>(point_count - 1);
    const int from = i * point_count / kSamples;
    const int onwards = 1 + static_cast<int>(fraction(step * kGoldenStep) * others);
    places_[i] = {.from = from,
                  .to = (from + onwards) % point_count,
                  .share = std::lerp(kNearestShare, kFurthestShare, fraction(step * kPlasticStep))};
  }
}

Appearance AppearanceSampler::sample(const ImageView& image, std::span<const Point> points,
                                     Point shift) const {
  const YuvColours colours = image.chroma.u == nullptr ? YuvColours() : YuvColours(image);
  Appearance appearance;
  for (int i = 0; i < kSamples; ++i) {
    const auto [from, to, share] = places_[i];
    const Point at = points[from] + (points[to] - points[from]) * share + shift;
    const int x = nearest_index(at.x, image.width);
    const int y = nearest_index(at.y, image.height);
    const std::uint8_t* pixel = image.pixels + y * image.row_stride + x * image.pixel_stride;
    const auto [blue, green, red] = colours.has_chroma()
                                        ? colours.at(x, y, *pixel)
                                        : std::array{grey_level(image, pixel + image.blue),
                                                     grey_level(image, pixel + image.green),
                                                     grey_level(image, pixel + image.red)};
    appearance.blue[i] = blue;
    appearance.green[i] = green;
    appearance.red[i] = red;
  }
  return appearance;
}

float SceneChange::change(const ImageView& frame) {
  const Point far{static_cast<float>(frame.width), static_cast<float>(frame.height)};
  const Point corners[] = {{0, 0}, {far.x, 0}, far, {0, far.y}};
  const Appearance before = std::exchange(last_, sampler_.sample(frame, corners));
  return raw_difference(before, last_);
}

}  // namespace pdmcore
