#include "fit/texture.hpp"

namespace pdmcore {
namespace {

constexpr int kMaxBand = 16;  // samples
// As features, three deviations to either side fill the range.
constexpr float kFeatureMiddle = 64;
constexpr float kFeatureGain = 21;

}  // namespace

Texture::Texture(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
    : pixels_(tensors.length("places", 1, limits::kTexturePixels)),
      channels_(tensors.integer("channels", 1, kCellChannels)),
      band_(tensors.number("band", 0, 1e3F)),
      scale_(needs.read_scale(tensors, space, kMaxBand)),
      floor_(tensors.number("floor", 1e-2F, 1e3F)) {
  if (channels_ != 1 && channels_ != Pyramid::kColourPlanes && channels_ != kCellChannels) {
    tensors.fail("channels", "must be 1, 3 or 8");
  }
  const int triangles = tensors.length("triangles", 1, 2 * limits::kPoints);
  corners_ = tensors.integers("triangles", {triangles, 3}, 0, space.points() - 1);
  ends_ = tensors.integers("ends", {triangles}, 0, pixels_);
  if (!std::ranges::is_sorted(ends_) || ends_.back() != pixels_)
    tensors.fail("ends", "is out of order");
  const std::vector<float> places = tensors.floats("places", {pixels_, 4}, -1e3F, 1e3F);
  places_ = Matrix(4, pixels_ + kLanes);
  for (int i = 0; i < 4 * pixels_; ++i) places_.row(i % 4)[i / 4] = places[i];

  if (channels_ != kCellChannels) Needs::raise(needs.planes, channels_);
  Needs::raise(needs.positions, pixels_);
  Needs::raise(needs.bytes, size());
  Needs::raise(needs.floats, size());
}

Mesh Texture::mesh() const {
  return {corners_.data(), ends_.data(),   static_cast<int>(ends_.size()),
          places_.row(0),  places_.row(1), places_.row(2),
          places_.row(3)};
}

// Puts each pixel's position, as `frame` maps it from the image, in scratch.x and scratch.y.
void Texture::warp(Scratch& scratch, const Shape& shape, const Pose& frame) const {
  const Pose pose = frame * shape.pose;
  for (std::size_t i = 0; i < shape.points.size(); ++i)
    scratch.points[i] = frame.apply(shape.points[i]);
  const Point across = pose.turn({1, 0});
  const Point down = pose.turn({0, 1});
  const float turn[4] = {across.x, down.x, across.y, down.y};
  active_kernels().warp_mesh(mesh(), coordinates(scratch.points.data()), turn, scratch.x.data(),
                             scratch.y.data());
}

void Texture::sample_levels(Scratch& scratch, const Shape& shape, float* out) const {
  const float size = shape.pose.scale();
  const Box region = grown(bounds(shape.points), band_ * size);
  scratch.pyramid.select(region, size / scale_, channels_);
  const Pose& to_plane = scratch.pyramid.to_plane();
  scratch.pyramid.request(grown(bounds(shape.points, to_plane), band_ * size * to_plane.scale()));
  scratch.pyramid.fill(scratch.deadline);
  warp(scratch, shape, scratch.pyramid.to_plane());
  const int count = pixels_;
  const std::int16_t* grey = scratch.samples.data();
  float gain = 0;
  for (int channel = 0; channel < channels_; ++channel, out += count) {
    std::int16_t* levels = &scratch.samples[channel * scratch.x.size()];
    active_kernels().sample_points(scratch.pyramid.plane(channel), scratch.x.data(),
                                   scratch.y.data(), count, levels);
    if (channel > 0) {
      for (int i = 0; i < count; ++i) levels[i] = static_cast<std::int16_t>(levels[i] - grey[i]);
    }
    std::int32_t sum = 0;
    for (int i = 0; i < count; ++i) sum += levels[i];
    const double mean = static_cast<double>(sum) / count;
    if (channel == 0) {
      std::int64_t squares = 0;
      for (int i = 0; i < count; ++i) squares += static_cast<std::uint32_t>(grey[i] * grey[i]);
      const double variance = std::max(static_cast<double>(squares) / count - mean * mean, 0.0);
      gain = 1 / (static_cast<float>(std::sqrt(variance)) + 16 * floor_);
    }
    const auto offset = static_cast<float>(mean);
    for (int i = 0; i < count; ++i) out[i] = (static_cast<float>(levels[i]) - offset) * gain;
  }
}

void Texture::sample(Scratch& scratch, const Shape& shape, float* out) const {
  if (channels_ == kCellChannels) {
    sample(scratch, shape, scratch.bytes.data());
    for (int i = 0; i < size(); ++i) {
      out[i % kCellChannels * pixels_ + i / kCellChannels] =
          static_cast<float>(scratch.bytes[i]) / kFeatureGain;
    }
  } else {
    sample_levels(scratch, shape, out);
  }
  std::fill(out + size(), out + round_up(size(), kLanes), 0.0F);
}

void Texture::sample(Scratch& scratch, const Shape& shape, std::uint8_t* out) const {
  if (channels_ == kCellChannels) {
    scratch.field.follow(shape.pose, scale_, shape.points, band_ * scale_ / 2 + Field::kCellReach);
    warp(scratch, shape, scratch.field.to_cells());
    scratch.field.orient(scratch.pyramid, scratch.x.data(), scratch.y.data(), pixels_, floor_,
                         scratch.deadline, out);
    return;
  }
  float* values = scratch.floats[0].data();
  sample_levels(scratch, shape, values);
  const int count = size();
  for (int i = 0; i < count; ++i) {
    const auto feature = static_cast<int>(values[i] * kFeatureGain + kFeatureMiddle);
    out[i] = static_cast<std::uint8_t>(std::clamp(feature, 0, kMaxFeature));
  }
}

}  // namespace pdmcore
