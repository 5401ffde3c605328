// The detector's passes over a video's frames, a few blocks in each.
//
// Small objects take far more work to look for than large ones. So each size has a sweep of its
// own, and the sizes share the work: the cheap ones, and those seen lately, come round more often.
#pragma once

#include "search/sweep.hpp"

namespace pdmcore {

class MultiscaleSweep {
 public:
  /// Only the constructor allocates. The search must outlive this.
  MultiscaleSweep(Search& search, const SweepOptions& options);

  /// Begins every size's sweep again, in the frame that the search is looking at.
  void restart();
  /// Restarts the sweeps that have finished, since the frame is a new one.
  void begin_round();
  /// Whether any size is left to scan in this round.
  [[nodiscard]] bool has_more() const;
  /// Scans the next block, and returns its work. If the deadline cuts it, it comes next again.
  Work scan(Shortlist& shortlist);
  /// Whether every size has been swept since this last returned true, or since `restart`.
  bool ends_pass();

  /// Notes that an object of this size has been seen, in pixels.
  void expect(float size) { expected_size_ = size; }
  void limit_block_side(int side);

 private:
  struct Size {
    Sweep sweep;
    float pixels = 0;         ///< the size of the objects that it looks for
    double virtual_time = 0;  ///< its work so far, over its share; the lowest is scanned next
    bool is_swept = false;
  };

  [[nodiscard]] std::span<Size> sizes() { return std::span(sizes_).first(count_); }

  Search* search_;
  SweepOptions options_;
  std::vector<Size> sizes_;
  std::size_t count_ = 0;
  float expected_size_ = 0;
};

}  // namespace pdmcore
