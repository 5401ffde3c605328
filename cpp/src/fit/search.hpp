// Runs a model's steps from one start or several, and keeps the most confident result.
#pragma once

#include "model_data.hpp"

namespace pdmcore {

/// Below this confidence a fit is lost. From the next on it counts as a find, which asks for more
/// because a search has many chances to be wrong. From the last on, no other start is tried.
inline constexpr float kLostBelow = 0.15F;
inline constexpr float kFoundFrom = 0.7F;
inline constexpr float kSureFrom = 0.9F;
/// A whole turn is covered by this many starts.
inline constexpr int kTurns = 12;

inline Pose turned(float angle, bool mirrored = false) {
  return {std::cos(angle), std::sin(angle), {}, mirrored};
}

class Search {
 public:
  explicit Search(const Model& model);

  [[nodiscard]] const ModelData& model() const { return model_.data(); }
  Scratch& scratch() { return scratch_; }
  /// A Fit with room for this model's results.
  [[nodiscard]] Fit make_fit() const;

  /// Turns to a new image, and starts the clock. Throws Error for a bad image or option.
  void begin(const ImageView& image, const FitOptions& options);
  /// Forgets the best result, before a search for another object in the same image.
  void forget();

  /// One search from a start, beginning at the given step. Its result is kept if its confidence is
  /// more than `share` of the best so far.
  void attempt(const Shape& start, int first_step = 0, float share = 1);
  void attempt(const Pose& start);
  /// Whole fits: they try further starts for as long as the result is in doubt.
  void fit(const Box& box, const FitOptions& options);
  void fit(std::span<const Point> start);
  void retry(int most);

  [[nodiscard]] const Shape& shape() const { return best_.shape; }
  [[nodiscard]] float confidence() const { return best_.confidence; }
  /// Runs the winning search again, writing each iteration's points. Returns how many shapes.
  int replay(std::span<Point> history);
  void report(Fit& fit) const;

  /// Calls `visit` with each orientation that a search should start from.
  template <typename Visit>
  void for_each_orientation(bool rotate, Visit visit) const {
    if (!rotate) {
      for (const Pose& orientation : model().orientations) visit(orientation);
      return;
    }
    for (int turn = 0; turn < kTurns; ++turn) {
      const float angle = 6.2831853F * static_cast<float>(turn) / kTurns;
      visit(turned(angle));
      if (model().space.reflects()) visit(turned(angle, true));
    }
  }

 private:
  struct Result {
    Shape start;
    Shape shape;
    std::vector<float> uncertainty;
    float confidence = -1;  ///< negative until a search has been judged
  };

  void exhaust_retries();
  void run(Shape& shape, int first_step);
  void lap(std::size_t step);

  Model model_;
  Scratch scratch_;
  Result trial_;
  Result best_;
  Shape start_;
  bool has_best_ = false;
  std::span<Seconds> step_times_;
  Clock::time_point lap_start_;
};

}  // namespace pdmcore
