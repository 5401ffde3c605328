#include "track/other_starts.hpp"

#include "base/numeric.hpp"
#include "search/search.hpp"

namespace pdmcore {
namespace {

// From this confidence on, the fit is taken to be the right way round.
constexpr float kRightWayRoundFrom = 0.6F;
// A round ends once this many starts have only repeated the fit, as a whole fit's retries do.
constexpr int kAgreementsInARound = 2;
// A result is better if its odds of being right are this many times as high. Chosen on clips of
// hands, where 1 to 1.5 do alike.
constexpr float kBetterOdds = 1.1F;

bool can_start_from(const Box& box) {
  return in_range({box.left, box.top}) && in_range({box.right, box.bottom}) &&
         box.right > box.left && box.bottom > box.top;
}

}  // namespace

OtherStarts::OtherStarts(const ModelData& model)
    : model_(&model),
      orientations_(model.orientations.size() > 1 ? static_cast<int>(model.orientations.size())
                                                  : 0) {}

int OtherStarts::count() const {
  return 1 + orientations_ + static_cast<int>(model_->retries.size());
}

void OtherStarts::begin_round() {
  left_ = count();
  agreeing_ = 0;
  best_kept_ = 0;
}

// The starts are the fit's own pose, each of the model's orientations in the box round the fit, and
// the model's retries.
std::optional<Pose> OtherStarts::next(const Shape& shape, float confidence) {
  while (left_ > 0) {
    const int turn = turn_;
    turn_ = (turn_ + 1) % count();
    --left_;
    if (turn == 0) return shape.pose;
    if (turn > orientations_) return shape.pose * model_->retries[turn - 1 - orientations_];
    const Box box = bounds(shape.points);
    if (confidence < kRightWayRoundFrom && can_start_from(box)) {
      return model_->space.pose_in(box, model_->orientations[turn - 1]);
    }
  }
  return std::nullopt;
}

void OtherStarts::note_agreement() {
  ++agreeing_;
  if (agreeing_ == kAgreementsInARound) end_round();
}

bool OtherStarts::improves_on(float confidence, float result) {
  if (!beats_odds(result, std::max(confidence, best_kept_), kBetterOdds)) return false;
  // The starts lie round the fit, so a better fit makes them all new.
  left_ = count();
  best_kept_ = result;
  return true;
}

}  // namespace pdmcore
