// Runs a model's steps from one start or several, and keeps the most confident result.
#pragma once

#include <numbers>

#include "parts/model_data.hpp"

namespace pdmcore {

/// A fit is lost below this chance that it lies on an object.
inline constexpr float kLostBelow = 0.15F;
/// A fit counts as a find from this chance that it lies on an object.
/// It is far above kLostBelow, since a search tries many places.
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

/// Throws Error unless each pin names one of the points, and lies at a possible place.
void check_pins(std::span<const Pin> pins, const ShapeSpace& space);

class Search {
 public:
  explicit Search(const Model& model);

  [[nodiscard]] const ModelData& model() const { return ModelData::of(model_); }
  Scratch& scratch() { return scratch_; }
  /// A Fit with room for this model's results.
  [[nodiscard]] Fit make_fit() const;

  /// Turns to a new image, and starts the clock. Throws Error for a bad image or option.
  void begin(const ImageView& image, const FitOptions& options);
  /// Turns to a video's next frame, and keeps an unfinished attempt for `resume`.
  void look_at(const ImageView& frame, const Deadline& deadline, std::span<Seconds> step_times);
  /// Forgets the best result, before a search for another object in the same image.
  void forget();

  /// One search from a start, beginning at the given step. Its result is kept if it is the best.
  void attempt(const Shape& start, int first_step = 0);
  void attempt(const Pose& start);
  /// Whether the deadline has cut the last attempt short.
  [[nodiscard]] bool is_suspended() const { return is_suspended_; }
  /// Goes on with that attempt. The object has probably moved by `drift` pixels meanwhile.
  void resume(Point drift = {});
  /// Whole fits: they try further starts for as long as the result is in doubt.
  void fit(const Box& box, const FitOptions& options);
  void fit(std::span<const Point> start);
  /// Further searches round the best one, while it is in doubt, until there have been `most`.
  void retry(int most);

  [[nodiscard]] const Shape& shape() const { return best_.shape; }
  /// False until a search has got as far as being judged. Both chances are 0 until then.
  [[nodiscard]] bool judged() const { return best_.verdict.has_value(); }
  /// The chance that the best result is right.
  [[nodiscard]] float confidence() const { return best_.verdict.value_or(Verdict{}).confidence; }
  /// The chance that it lies on an object at all, even if some of its points are astray.
  [[nodiscard]] float presence() const { return best_.verdict.value_or(Verdict{}).presence; }
  /// The work of all the attempts in this image.
  [[nodiscard]] Work work_done() const { return work_done_; }
  /// Runs the winning search again, writing each iteration's points. Returns how many shapes.
  int replay(std::span<Point> history);
  void report(Fit& fit) const;
  /// Describes a shape that there was no time to look at.
  void report_unseen(const Shape& shape, Fit& fit) const;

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
  void begin_steps(Shape& shape, int first_step);
  void run_steps(Shape& shape);
  void judge_trial();

  Model model_;
  Scratch scratch_;
  Result trial_;
  Result best_;
  Shape start_;
  bool has_best_ = false;
  bool is_suspended_ = false;
  std::size_t step_ = 0;                ///< the first that the trial has not finished
  const Assessor* assessor_ = nullptr;  ///< of the trial
  int retries_ = 0;                     ///< since `forget`
  Pose retried_start_;
  Work work_done_ = 0;
};

}  // namespace pdmcore
