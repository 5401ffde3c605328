#include "parts/texture.hpp"

namespace pdmcore {
namespace {

// The room left round the triangles for the band of pixels outside them, in samples.
constexpr int kMaxBand = 16;
// As features, three deviations to either side fill the range. Frozen by format version 1.
constexpr float kFeatureMiddle = 64;
constexpr float kFeatureGain = 21;

}  // namespace

Texture::Texture(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : pixels_(tensors.length("places", 1, limits::kTexturePixels)),
      channels_(tensors.integer("channels", 1, kCellChannels)),
      band_(tensors.number("band", 0, 1e3F)),
      scale_(plan.read_scale(tensors, space, kMaxBand)),
      floor_(tensors.number("floor", 1e-2F, 1e3F)),
      workspace_(plan.workspace<Workspace>()) {
  if (channels_ != 1 && channels_ != Pyramid::kColourPlanes && channels_ != kCellChannels) {
    tensors.fail("channels", "must be 1, 3 or 8");
  }
  const int triangles = tensors.length("triangles", 1, 2 * limits::kPoints);
  corners_ = tensors.integers("triangles", {triangles, 3}, 0, space.points() - 1);
  ends_ = tensors.integers("ends", {triangles}, 0, pixels_);
  if (!std::ranges::is_sorted(ends_) || ends_.back() != pixels_) {
    tensors.fail("ends", "is out of order");
  }
  const std::vector<float> places = tensors.floats("places", {pixels_, 4}, -1e3F, 1e3F);
  places_ = Matrix(4, pixels_ + kLanes);
  for (int i = 0; i < 4 * pixels_; ++i) places_.row(i % 4)[i / 4] = places[i];

  if (channels_ != kCellChannels) plan.need_planes(channels_);
  plan.need_positions(pixels_);
  Workspace& work = plan[workspace_];
  work.vertices.resize(space.points());
  make_room(work.x, pixels_);
  make_room(work.y, pixels_);
  make_room(work.grey, pixels_);
  make_room(work.colour, pixels_);
  make_room(work.values, size());
  make_room(work.features, size());
}

Mesh Texture::mesh() const {
  return {.corners = corners_.data(),
          .ends = ends_.data(),
          .triangles = static_cast<int>(ends_.size()),
          .u = places_.row(0),
          .v = places_.row(1),
          .dx = places_.row(2),
          .dy = places_.row(3)};
}

// Finds each pixel's x and y, as `frame` maps them from the image.
void Texture::warp(const Shape& shape, const Pose& frame, Workspace& work) const {
  const Pose pose = frame * shape.pose;
  for (std::size_t i = 0; i < shape.points.size(); ++i) {
    work.vertices[i] = frame.apply(shape.points[i]);
  }
  const Point across = pose.turn({1, 0});
  const Point down = pose.turn({0, 1});
  const float turn[4] = {across.x, down.x, across.y, down.y};
  active_kernels().warp_mesh(mesh(), coordinates(work.vertices.data()), turn, work.x.data(),
                             work.y.data());
}

void Texture::sample_levels(Scratch& scratch, const Shape& shape, float* out) const {
  const float size = shape.pose.scale();
  const Box region = grown(bounds(shape.points), band_ * size);
  scratch.pyramid.select(region, size / scale_, channels_);
  const Pose& to_plane = scratch.pyramid.to_plane();
  scratch.pyramid.request(grown(bounds(shape.points, to_plane), band_ * size * to_plane.scale()));
  scratch.pyramid.fill(scratch.deadline);
  Workspace& work = scratch[workspace_];
  warp(shape, to_plane, work);
  const int count = pixels_;
  const std::int16_t* grey = work.grey.data();
  float gain = 0;
  for (int channel = 0; channel < channels_; ++channel, out += count) {
    std::int16_t* levels = channel == 0 ? work.grey.data() : work.colour.data();
    active_kernels().sample_points(scratch.pyramid.plane(channel), work.x.data(), work.y.data(),
                                   count, levels);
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
      gain = 1 / (static_cast<float>(std::sqrt(variance)) + kSampleUnits * floor_);
    }
    const auto offset = static_cast<float>(mean);
    for (int i = 0; i < count; ++i) out[i] = (static_cast<float>(levels[i]) - offset) * gain;
  }
}

std::span<float> Texture::sample(Scratch& scratch, const Shape& shape) const {
  float* values = scratch[workspace_].values.data();
  if (channels_ == kCellChannels) {
    const std::span<const std::uint8_t> cells = features(scratch, shape);
    for (int i = 0; i < size(); ++i) {
      const int pixel = i / kCellChannels;
      const int channel = i % kCellChannels;
      values[channel * pixels_ + pixel] = static_cast<float>(cells[i]) / kFeatureGain;
    }
  } else {
    sample_levels(scratch, shape, values);
  }
  std::fill(values + size(), values + round_up(size(), kLanes), 0.0F);
  return {values, static_cast<std::size_t>(size())};
}

std::span<const std::uint8_t> Texture::features(Scratch& scratch, const Shape& shape) const {
  Workspace& work = scratch[workspace_];
  std::uint8_t* out = work.features.data();
  const int count = size();
  if (channels_ == kCellChannels) {
    scratch.grid.follow(shape.pose, scale_, shape.points,
                        band_ * scale_ / 2 + OrientationGrid::kCellReach);
    warp(shape, scratch.grid.to_cells(), work);
    scratch.grid.orient(scratch.pyramid, work.x.data(), work.y.data(), pixels_, floor_,
                        scratch.deadline, out);
  } else {
    float* values = work.values.data();
    sample_levels(scratch, shape, values);
    for (int i = 0; i < count; ++i) {
      const auto feature = static_cast<int>(values[i] * kFeatureGain + kFeatureMiddle);
      out[i] = static_cast<std::uint8_t>(std::clamp(feature, 0, kMaxFeature));
    }
  }
  return {out, static_cast<std::size_t>(count)};
}

}  // namespace pdmcore
