#include "search/sweep.hpp"

#include "base/stopwatch.hpp"

namespace pdmcore {
namespace {

// The largest object spans this share of the image's longer side.
constexpr float kLargestShare = 1.1F;
// Keeps rounding from adding a further size.
constexpr float kJustWithin = 0.999F;
// An object's centre keeps this share of its shorter side away from the image's edge.
constexpr float kEdgeShare = 0.25F;
// Tilted objects are looked for from this many times the least size. A layer's cost falls with the
// square of its size, so the two tilts add about a quarter to a pass.
constexpr float kTiltedFrom = 2.8F;

float shorter_side(const Box& box) { return std::min(box.size().x, box.size().y); }

std::array<Point, 4> corners(const Box& box) {
  return {
      {{box.left, box.top}, {box.right, box.top}, {box.left, box.bottom}, {box.right, box.bottom}}};
}

int divide_rounding_up(int count, int divisor) { return (count + divisor - 1) / divisor; }

// Blocks of equal size waste the least on the overlap between them.
int even_share(int count, int most) {
  return divide_rounding_up(count, divide_rounding_up(count, most));
}

}  // namespace

void check_sweep(const ModelData& model, std::optional<float> min_size) {
  require(model.detector != nullptr,
          "this model was trained without a detector: give it a box or a detector of your own");
  require(!min_size || *min_size > 0, "min_size must be a positive number of pixels");
}

Sweep::Sweep(const ModelData& model)
    : space_(&model.space),
      detector_(model.detector.get()),
      places_(&model.places),
      step_time_(model.steps.size() + 1),
      max_block_side_(detector_ == nullptr ? 1 : detector_->max_block_side()) {
  const std::size_t all_rotations_and_mirrored = 2 * kRotations;
  const std::size_t with_both_tilts = 3 * model.orientations.size();
  orientations_.reserve(std::max(with_both_tilts, all_rotations_and_mirrored));
}

void Sweep::restart(Search& search, const SweepOptions& options) {
  const ImageView& image = search.scratch().pyramid.image();
  const auto width = static_cast<float>(image.width);
  const auto height = static_cast<float>(image.height);
  image_ = {0, 0, width - 1, height - 1};
  const float default_min_size = detector_->default_min_share() * std::min(width, height);
  min_size_ = std::max(options.min_size.value_or(default_min_size), detector_->min_visible_size());

  orientations_.clear();
  if (detector_->tells_orientation()) {
    orientations_.push_back(rotation(0));
  } else {
    search.for_each_orientation(
        options.rotate, [&](const Pose& orientation) { orientations_.push_back(orientation); });
  }
  untilted_count_ = orientations_.size();
  if (const std::optional<float> tilt = detector_->tilt(); tilt && !options.rotate) {
    for (const Pose& orientation : search.model().orientations) {
      orientations_.push_back(rotation(*tilt) * orientation);
      orientations_.push_back(rotation(-*tilt) * orientation);
    }
  }

  has_one_size_ = options.only_size.has_value();
  places_offered_ = false;
  const float step = detector_->size_step();
  size_ = kLargestShare * std::max(width, height);
  if (!search.model().sizes_from_largest && size_ > min_size_) {
    // The smallest size costs the most, so it is put where it only just stands for `min_size_`.
    const float smallest = min_size_ * std::sqrt(step) * kJustWithin;
    size_ = smallest * std::pow(step, std::round(std::log(size_ / smallest) / std::log(step)));
  }
  for (int i = 0; i < options.only_size.value_or(0); ++i) size_ /= step;
  orientation_ = 0;
  open_layer();
  seek_block();
  is_empty_ = finished_;
}

bool Sweep::scan_next(Scratch& scratch, Shortlist& shortlist) {
  const Stopwatch stopwatch(scratch.step_times, step_time_);
  if (!places_offered_) offer_usual_places(shortlist);
  places_offered_ = true;
  detector_->scan(scratch, block_, shortlist);
  block_.is_resumed = scratch.deadline.missed();
  if (block_.is_resumed) return false;
  next_block();
  seek_block();
  return true;
}

void Sweep::limit_block_side(int side) {
  if (detector_ == nullptr) return;
  max_block_side_ = std::clamp(side, detector_->min_block_side(), detector_->max_block_side());
  if (finished_ || std::max(block_.columns, block_.rows) <= max_block_side_) return;
  open_layer();
  seek_block();
}

void Sweep::offer_usual_places(Shortlist& shortlist) const {
  const Point size = image_.size() + Point{1, 1};
  const float reach = std::sqrt(detector_->size_step());
  for (int i = 0; i < places_->count(); ++i) {
    const Pose pose = places_->in_image(i, size.x, size.y);
    const float size = pose.scale() * space_->extent();
    const bool is_own = !has_one_size_ || (size <= size_ * reach && size * reach > size_);
    if (size >= min_size_ && is_own) shortlist.offer({.pose = pose, .score = kTryFirst});
  }
}

// Each size stands for all those within half a step of it.
bool Sweep::is_too_small() const { return size_ * std::sqrt(detector_->size_step()) < min_size_; }

void Sweep::open_layer() {
  finished_ = is_too_small();
  column_ = 0;
  row_ = 0;
  layer_ = {};
  layer_.pose = Pose{size_ / space_->extent(), 0, {}} * orientations_[orientation_];
  layer_.centres = grown(image_, -kEdgeShare * shorter_side(bounds(space_->mean(), layer_.pose)));
  if (finished_ || shorter_side(layer_.centres) < 0) return;

  const Pose places_to_image = layer_.pose * Pose{detector_->spacing(), 0, {}};
  const Box places = bounds(corners(layer_.centres), places_to_image.inverse());
  layer_.first = {places.left, places.top};
  layer_.columns = static_cast<int>(places.size().x) + 1;
  layer_.rows = static_cast<int>(places.size().y) + 1;
  layer_.block_columns = even_share(layer_.columns, max_block_side_);
  layer_.block_rows = even_share(layer_.rows, max_block_side_);
}

void Sweep::next_layer() {
  ++orientation_;
  const bool is_large = size_ >= kTiltedFrom * min_size_;
  if (orientation_ == (is_large ? orientations_.size() : untilted_count_)) {
    orientation_ = 0;
    finished_ = has_one_size_;
    if (finished_) return;
    size_ /= detector_->size_step();
  }
  open_layer();
}

void Sweep::next_block() {
  column_ += layer_.block_columns;
  if (column_ < layer_.columns) return;
  column_ = 0;
  row_ += layer_.block_rows;
}

void Sweep::seek_block() {
  while (!finished_) {
    if (row_ >= layer_.rows) {
      next_layer();
    } else if (!block_is_over_image()) {
      next_block();
    } else {
      block_ = {.first = layer_.pose * Pose{1, 0, block_corner() * detector_->spacing()},
                .columns = layer_.block_columns,
                .rows = layer_.block_rows};
      return;
    }
  }
}

Point Sweep::block_corner() const {
  return layer_.first + Point{static_cast<float>(column_), static_cast<float>(row_)};
}

// A rotated layer is the box round the rotated image, so its corners lie outside the image.
bool Sweep::block_is_over_image() const {
  const Point corner = block_corner();
  const Box places{corner.x, corner.y, corner.x + static_cast<float>(layer_.block_columns),
                   corner.y + static_cast<float>(layer_.block_rows)};
  const Box pixels = bounds(corners(places), layer_.pose * Pose{detector_->spacing(), 0, {}});
  const Box& centres = layer_.centres;
  return pixels.right >= centres.left && pixels.left <= centres.right &&
         pixels.bottom >= centres.top && pixels.top <= centres.bottom;
}

}  // namespace pdmcore
