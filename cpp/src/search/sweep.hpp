// The detector's pass over an image's sizes, orientations and positions, largest objects first.
//
// A pass is a series of blocks, and the first brings the model's usual places with it. It can stop
// after any block, and go on in a later frame.
#pragma once

#include "search/search.hpp"

namespace pdmcore {

struct SweepOptions {
  bool rotate = false;
  std::optional<float> min_size{};
  /// Search only this one of the sizes, of which 0 is the largest.
  std::optional<int> only_size{};
};

/// Throws Error unless the model has a detector and `min_size` is in range.
void check_sweep(const ModelData& model, std::optional<float> min_size);

class Sweep {
 public:
  /// A new sweep is finished until it is restarted. Only the constructor allocates.
  explicit Sweep(const ModelData& model);

  /// Begins a pass over images of the size that `search` is looking at. The model needs a detector.
  void restart(Search& search, const SweepOptions& options);
  [[nodiscard]] bool finished() const { return finished_; }

  /// These two need a pass that is not finished. If the deadline cuts a scan short, it returns
  /// false, and the same block comes next.
  [[nodiscard]] Work next_cost() const { return detector_->cost(block_); }
  bool scan_next(Scratch& scratch, Shortlist& shortlist);

  /// The object's size that is being sought, in pixels.
  [[nodiscard]] float size() const { return size_; }
  [[nodiscard]] bool is_too_small() const;
  /// Whether the pass had nothing to scan, since no such object fits into the image.
  [[nodiscard]] bool is_empty() const { return is_empty_; }

  /// Smaller blocks cost more in all, but fit into less time. Lowering the limit begins the present
  /// size and orientation again, and raising it takes effect from the next.
  void limit_block_side(int side);

 private:
  /// All the places at one size and orientation. Columns and rows run along the model's axes.
  struct Layer {
    Pose pose;    ///< The size and the orientation, with no shift.
    Box centres;  ///< Where the object's centre may lie, in pixels.
    Point first;  ///< The first place, in columns and rows from the image's origin.
    int columns = 0;
    int rows = 0;
    int block_columns = 1;
    int block_rows = 1;
  };

  void offer_usual_places(Shortlist& shortlist) const;
  void open_layer();
  void next_layer();
  void next_block();
  /// Moves on, if need be, to a block that lies over the image.
  void seek_block();
  [[nodiscard]] Point block_corner() const;
  [[nodiscard]] bool block_is_over_image() const;

  const ShapeSpace* space_;
  const Detector* detector_;
  const UsualPlaces* places_;
  std::size_t step_time_;  ///< which of the step times is the detector's
  int max_block_side_;
  Box image_;
  float min_size_ = 0;
  bool has_one_size_ = false;
  bool is_empty_ = true;
  /// The tilted ones come last, and are left out at small sizes.
  std::vector<Pose> orientations_;
  std::size_t untilted_count_ = 0;

  // How far the pass has come.
  bool finished_ = true;
  bool places_offered_ = false;
  float size_ = 0;
  std::size_t orientation_ = 0;
  Layer layer_;
  int column_ = 0;
  int row_ = 0;
  Block block_;
};

}  // namespace pdmcore
