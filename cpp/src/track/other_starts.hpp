// The other starts that a doubtful track tries, a few in each frame.
//
// The fine steps keep a wrong fit where it is, such as a face with its mouth on the nose, or a hand
// taken for its mirror image. A whole fit would try all of these starts at once. A track goes
// through them in rounds, so that a fit which is as good as it can be soon costs nothing more.
#pragma once

#include "parts/model_data.hpp"

namespace pdmcore {

class OtherStarts {
 public:
  /// The model must outlive this.
  explicit OtherStarts(const ModelData& model);

  /// Begins a round of all the starts, from the one whose turn it is.
  void begin_round();
  void end_round() { left_ = 0; }
  /// The next start for this fit, or none if the round is over.
  std::optional<Pose> next(const Shape& shape, float confidence);

  /// Notes that a start has only repeated the fit. A few of those end the round.
  void note_agreement();
  /// Whether a start's result is better than the fit, and than any that the round has kept. If so,
  /// it is the one to beat from now on.
  bool improves_on(float confidence, float result);

 private:
  [[nodiscard]] int count() const;

  const ModelData* model_;
  /// How many of the model's orientations are among the starts.
  int orientations_;
  int turn_ = 0;
  int left_ = 0;
  int agreeing_ = 0;
  float best_kept_ = 0;
};

}  // namespace pdmcore
