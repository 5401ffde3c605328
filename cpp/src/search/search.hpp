// Runs a model's steps from one start or several, and keeps the most confident result.
#pragma once

#include <numbers>

#include "parts/model_data.hpp"

namespace pdmcore {

/// A fit is lost below this chance that it lies on an object.
inline constexpr float kLostBelow = 0.15F;
/// From this chance on it counts as a find. That asks for more, as a search has many tries.
inline constexpr float kFoundFrom = 0.7F;
/// From this confidence on, no other start is tried.
inline constexpr float kSureFrom = 0.9F;
/// The full circle is covered by this many starts.
inline constexpr int kRotations = 12;

/// Whether the odds of a chance are more than `factor` times those of another.
inline bool beats_odds(float chance, float other, float factor) {
  return chance * (1 - other) > factor * other * (1 - chance);
}

inline Pose rotation(float angle, bool mirrored = false) {
  return {std::cos(angle), std::sin(angle), {}, mirrored};
}

class Search {
 public:
  explicit Search(const Model& model);

  [[nodiscard]] const ModelData& model() const { return ModelData::of(model_); }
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
  /// Up to `most` further searches round the best one, while it is in doubt.
  void retry(int most);

  [[nodiscard]] const Shape& shape() const { return best_.shape; }
  /// False until a search has got as far as being judged. Both chances are 0 until then.
  [[nodiscard]] bool judged() const { return best_.verdict.has_value(); }
  /// The chance that the best result is right.
  [[nodiscard]] float confidence() const { return best_.verdict.value_or(Verdict{}).confidence; }
  /// The chance that it lies on an object at all, even if some of its points are astray.
  [[nodiscard]] float presence() const { return best_.verdict.value_or(Verdict{}).presence; }
  /// The first step that the last attempt left unfinished, or the number of steps if it left none.
  [[nodiscard]] int unfinished_step() const { return unfinished_step_; }
  /// The work of one attempt from this step on, and of all the attempts since `begin`.
  [[nodiscard]] Work attempt_cost(int first_step) const;
  [[nodiscard]] Work work_done() const { return work_done_; }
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
    for (int i = 0; i < kRotations; ++i) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / kRotations;
      visit(rotation(angle));
      if (model().space.reflects()) visit(rotation(angle, true));
    }
  }

 private:
  struct Result {
    Shape start;
    Shape shape;
    std::vector<float> uncertainty;
    std::vector<float> visibility;
    std::vector<float> depth;
    std::vector<float> attributes;
    std::optional<Verdict> verdict{};  ///< none if the deadline cut the search short

    /// Takes in what the model's Presence says. `blind_error` is in model units.
    void limit_by(float presence, float blind_error);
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
  int unfinished_step_ = 0;
  Work work_done_ = 0;
  std::span<Seconds> step_times_;
  Clock::time_point lap_start_;
};

}  // namespace pdmcore
