#include "parts/network/crop.hpp"

#include <bit>
#include <cstring>

namespace pdmcore {
namespace {

// The pyramid is asked for this many times the crop's resolution. At the crop's own, thin parts
// such as fingers would be blurred twice.
constexpr float kOversampling = 1.5F;
// Added to the contrast, in grey levels, so that the noise of a blank picture stays faint.
constexpr float kContrastFloor = 4;
// Colour varies less than grey, and would otherwise use few of a byte's levels.
constexpr float kColourGain = 2;
// Tiles are requested for this many strips each way, so that a turned crop skips its box's corners.
constexpr int kStrips = 4;

// Channels are put together two at a time, which vectorises.
static_assert(std::endian::native == std::endian::little);
std::uint16_t byte_pair(int first, int second) {
  return static_cast<std::uint16_t>(first + 256 * second);
}

Box box_of_square(const Pose& pose, Point centre, float side) {
  const float half = side * (std::abs(pose.a) + std::abs(pose.b)) / 2;
  const Point middle = pose.apply(centre);
  return {middle.x - half, middle.y - half, middle.x + half, middle.y + half};
}

void request_tiles(Pyramid& pyramid, const Pose& to_plane) {
  constexpr float kWidth = 1.0F / kStrips;
  const auto middle = [](int strip) { return (static_cast<float>(strip) + 0.5F) * kWidth - 0.5F; };
  for (int y = 0; y < kStrips; ++y) {
    for (int x = 0; x < kStrips; ++x) {
      pyramid.request(box_of_square(to_plane, {middle(x), middle(y)}, kWidth));
    }
  }
}

// Writes side × side samples of the window for each plane, one plane after another.
void sample_planes(Pyramid& pyramid, Deadline& deadline, const Pose& window, int side, int planes,
                   std::int16_t* out) {
  const float pitch = 1 / static_cast<float>(side);
  pyramid.select(box_of_square(window, {}, 1), window.scale() * pitch / kOversampling, planes);
  const Pose to_plane = pyramid.to_plane() * window;
  request_tiles(pyramid, to_plane);
  pyramid.fill(deadline);

  const float first = (pitch - 1) / 2;
  for (int plane = 0; plane < planes; ++plane) {
    active_kernels().sample_grid(pyramid.plane(plane), to_fixed(to_plane.apply({first, first})),
                                 to_fixed(to_plane.turn({pitch, 0})),
                                 to_fixed(to_plane.turn({0, pitch})), side, side,
                                 out + plane * side * side, side);
  }
}

std::int16_t mean_of(std::span<const std::int16_t> samples) {
  std::int32_t sum = 0;
  for (const std::int16_t sample : samples) sum += sample;
  return static_cast<std::int16_t>(sum / std::ssize(samples));
}

float deviation_of(const std::int16_t* samples, int side, std::int16_t mean) {
  std::int64_t total = 0;
  for (int row = 0; row < side; ++row, samples += side) {
    std::uint32_t sum = 0;  // a row of squares of 12 bits fits
    for (int i = 0; i < side; ++i) {
      const auto offset = static_cast<std::int16_t>(samples[i] - mean);
      sum += offset * offset;
    }
    total += sum;
  }
  return std::sqrt(static_cast<float>(total)) / static_cast<float>(side);
}

void subtract(std::int16_t* __restrict from, const std::int16_t* __restrict values,
              std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) from[i] = static_cast<std::int16_t>(from[i] - values[i]);
}

// Turns samples into levels, in place. Every step fits 16 bits, so that it vectorises eightfold:
// samples lie within 2¹³ of their mean, and the gain is below 1.
void to_levels(std::span<std::int16_t> samples, std::int16_t mean, float gain) {
  const auto factor = static_cast<std::int16_t>(std::lround(gain * 0x1p15F));
  for (std::int16_t& sample : samples) {
    const auto offset = static_cast<std::int16_t>((sample - mean) * 4);
    const auto halves = static_cast<std::int16_t>((offset * factor) >> 16);
    const auto rounded = static_cast<std::int16_t>(halves + 2 * Crop::kMean + 1);
    const auto level = static_cast<std::int16_t>(rounded >> 1);
    sample = std::min<std::int16_t>(std::max<std::int16_t>(level, 0), kMaxFeature);
  }
}

}  // namespace

Crop::Crop(int side, int planes)
    : planes_(planes),
      samples_(static_cast<std::size_t>(Pyramid::kColourPlanes) * side * side, kMean),
      map_(side, channels_for(planes), kMean) {}

int Crop::reach() const {
  return static_cast<int>(kOversampling * static_cast<float>(map_.side())) + 1;
}

void Crop::sample(Pyramid& pyramid, Deadline& deadline, const Pose& window) {
  sample_planes(pyramid, deadline, window, map_.side(), planes_, samples_.data());
  normalise();
  interleave();
}

void Crop::normalise() {
  const std::size_t count = samples_.size() / Pyramid::kColourPlanes;
  const auto grey = std::span(samples_).first(count);
  const std::int16_t mean = mean_of(grey);
  const float deviation = deviation_of(grey.data(), map_.side(), mean);
  const float gain = kDeviation / (deviation + kContrastFloor * kSampleUnits);
  for (int plane = 1; plane < planes_; ++plane) {
    const auto tint = std::span(samples_).subspan(plane * count, count);
    subtract(tint.data(), grey.data(), count);
    to_levels(tint, mean_of(tint), kColourGain * gain);
  }
  to_levels(grey, mean, gain);
}

void Crop::interleave() {
  const int side = map_.side();
  const int count = side * side;
  for (int y = 0; y < side; ++y) {
    const std::int16_t* __restrict levels = &samples_[y * side];
    std::uint8_t* __restrict out = map_.at(0, y);
    if (planes_ == 1) {
      for (int x = 0; x < side; ++x) out[x] = static_cast<std::uint8_t>(levels[x]);
      continue;
    }
    for (int x = 0; x < side; ++x) {
      const std::uint16_t first = byte_pair(levels[x], levels[count + x]);
      const std::uint16_t second = byte_pair(levels[2 * count + x], kMean);
      std::memcpy(out + kChannels * x, &first, sizeof first);
      std::memcpy(out + kChannels * x + sizeof first, &second, sizeof second);
    }
  }
}

}  // namespace pdmcore
