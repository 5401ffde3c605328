#include "track/detector.hpp"

namespace pdmcore {
namespace {

constexpr int kMaxSide = 48;  // cells
// Candidates this near in place (as a share of the size) and in pose lead to the same fit.
constexpr float kSamePlace = 0.2F;
constexpr float kSamePose = 0.45F;

}  // namespace

void Shortlist::offer(const Candidate& candidate) {
  const bool full = candidates_.size() + 1 == candidates_.capacity();
  if (full && candidate.score <= candidates_.back().score) return;
  const Pose back = candidate.pose.inverse();
  const auto same = [&](const Candidate& other) {
    const Pose change = back * other.pose;
    return !change.mirrored && length(change.shift) < kSamePlace * extent_ &&
           length({change.a - 1, change.b}) < kSamePose;
  };
  const auto worse = std::ranges::find_if(
      candidates_, [&](const Candidate& other) { return other.score < candidate.score; });
  if (std::any_of(candidates_.begin(), worse, same)) return;
  const auto added = candidates_.insert(worse, candidate);
  candidates_.erase(std::remove_if(added + 1, candidates_.end(), same), candidates_.end());
  if (candidates_.size() == candidates_.capacity()) candidates_.pop_back();
}

Detector::Detector(const Tensors& tensors, const ShapeSpace& space, Needs& needs)
    : rows_(tensors.length("weights", 1, kMaxSide)),
      columns_(tensors.integer("columns", 4, kMaxSide)),
      scale_(tensors.number("scale", 4 / space.extent(), 2 * kMaxSide / space.extent())),
      floor_(tensors.number("floor", 1e-2F, 1e3F)),
      least_share_(tensors.number("least_share", 1e-3F, 1)),
      corner_(tensors.floats("corner", {2}, -1e2F, 1e2F)),
      gain_(tensors.number("gain", 0, limits::kMagnitude)),
      bias_(tensors.number("bias", -limits::kMagnitude, limits::kMagnitude)) {
  if (columns_ % 4 != 0) tensors.fail("columns", "must be a multiple of 4");
  const auto weights = tensors.bytes("weights", {rows_, columns_, kCellChannels});
  weights_.assign(weights.begin(), weights.end());
  const int side = kTile + std::max(rows_, columns_);
  Needs::raise(needs.samples, 2 * (side + 2 * Field::kCellReach + 8));
  Needs::raise(needs.positions, side * side);
  Needs::raise(needs.bytes, side * side * kCellChannels);
  Needs::raise(needs.floats, kTile * kTile);
}

int Detector::sample(Scratch& scratch, const Pose& pose, int columns, int rows) const {
  const int width = columns + columns_ - 1;
  const int height = rows + rows_ - 1;
  const float cell = 1 / cells_per_unit();
  constexpr int kBorder = Field::kCellReach - 1;
  const Point origin = Point{corner_[0], corner_[1]} - Point{kBorder, kBorder} * cell;
  scratch.field.place(pose * Pose{cell, 0, origin}, width + 2 * kBorder + 1,
                      height + 2 * kBorder + 1);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      scratch.x[y * width + x] = static_cast<float>(x + kBorder);
      scratch.y[y * width + x] = static_cast<float>(y + kBorder);
    }
  }
  scratch.field.orient(scratch.pyramid, scratch.x.data(), scratch.y.data(), width * height, floor_,
                       scratch.deadline, scratch.bytes.data());
  return width * kCellChannels;
}

void Detector::scan(Scratch& scratch, const Pose& pose, int columns, int rows,
                    Shortlist& shortlist) const {
  const int stride = sample(scratch, pose, columns, rows);
  const Kernels& kernels = active_kernels();
  for (int y = 0; y < rows; ++y) {
    if (scratch.deadline.passed()) return;
    kernels.correlate(weights_.data(), rows_, columns_ * kCellChannels, &scratch.bytes[y * stride],
                      stride, columns, &scratch.sums[y * kTile]);
  }
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      const std::int32_t* sum = &scratch.sums[y * kTile + x];
      const float score = gain_ * static_cast<float>(*sum) + bias_;
      if (score <= 0 || (x > 0 && sum[-1] >= *sum) || (x + 1 < columns && sum[1] > *sum) ||
          (y > 0 && sum[-kTile] >= *sum) || (y + 1 < rows && sum[kTile] > *sum)) {
        continue;
      }
      const Point offset{static_cast<float>(x), static_cast<float>(y)};
      shortlist.offer({pose * Pose{1, 0, offset * (1 / cells_per_unit())}, score});
    }
  }
}

}  // namespace pdmcore
