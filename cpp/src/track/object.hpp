// All that the tracker keeps about one object, and what happens to it in a frame.
#pragma once

#include "pdmcore/tracker.hpp"
#include "track/follower.hpp"
#include "track/identity.hpp"

namespace pdmcore {

class TrackedObject {
 public:
  enum class State { kFree, kHeld, kHidden };

  /// Only the constructor allocates. The search must outlive the object.
  explicit TrackedObject(Search& search);

  /// Both take the search's result: as a new object, or as this one found again.
  void begin(std::int64_t id, const AppearanceSampler& sampler);
  void resume(const AppearanceSampler& sampler);
  void hide();
  void release() { state_ = State::kFree; }
  /// Counts the object as real whatever the fit says, as when the caller has pointed it out.
  void vouch_for() { proven_ = confirmed_ = true; }
  /// A hidden object is told when a pass of the search begins, and when it ends.
  void note_pass_begun() { pass_begun_ = true; }
  void note_pass_ended() { seen_absent_ = pass_begun_; }

  /// A frame is these calls in order. `wait` is for hidden objects too. `goes_first` says that the
  /// object has all of the frame's time before it.
  void wait(Seconds elapsed);
  void step(bool goes_first);
  void refit();
  void try_other_starts() { follower_.try_other_starts(); }
  /// Whether the estimate is of another object than the last frame's, as after a cut.
  bool looks_replaced(const AppearanceSampler& sampler);
  /// Makes the estimate the frame's result. `overlapped` says that another object lies close by.
  void accept(bool overlapped, float smoothing);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const Track& track() const { return track_; }
  [[nodiscard]] const Estimate& estimate() const { return follower_.estimate(); }
  [[nodiscard]] const Identity& identity() const { return identity_; }
  /// What the estimate looks like, once `looks_replaced` has been asked.
  [[nodiscard]] const Appearance& appearance() const { return appearance_; }
  /// As last accepted.
  [[nodiscard]] const Shape& shape() const { return follower_.shape(); }
  [[nodiscard]] Seconds unseen_for() const { return unseen_for_; }
  [[nodiscard]] int unseen_frames() const { return unseen_frames_; }
  /// Whether the whole frame has been searched in vain since the loss.
  [[nodiscard]] bool seen_absent() const { return seen_absent_; }

  /// The running mean of the chance that an object is there.
  [[nodiscard]] float usual_presence() const { return usual_presence_; }
  /// Whether that has ever been sure.
  [[nodiscard]] bool proven() const { return proven_; }
  /// Whether the track should make way for a better find.
  [[nodiscard]] bool doubtful() const;
  /// Whether it has ever been beyond doubt. Clutter can be proven, but is seldom confirmed.
  [[nodiscard]] bool confirmed() const { return confirmed_; }
  /// The chance that its points are right: this frame's or the usual one, whichever is higher.
  [[nodiscard]] float confidence() const { return follower_.confidence(); }
  /// Whether its points are probably wrong, however surely an object is there.
  [[nodiscard]] bool poorly_fitted() const { return follower_.poorly_fitted(); }
  /// Whether it moved in the last frame that was judged.
  [[nodiscard]] bool moved() const { return moved_; }
  /// A count of the frames in which it has had the chance to be proven.
  [[nodiscard]] std::int64_t probation_frames() const { return probation_frames_; }
  void count_probation_frame() { ++probation_frames_; }

 private:
  void take_hold(const AppearanceSampler& sampler);
  void weigh_evidence();
  void publish(float smoothing);

  Search* search_;
  Follower follower_;
  Identity identity_;
  Appearance appearance_;
  /// What a glance made of this frame, if that was enough.
  std::optional<float> glanced_change_;
  int glances_in_a_row_ = 0;
  Track track_;
  State state_ = State::kFree;

  Seconds frame_interval_{};
  Seconds unseen_for_{};
  int unseen_frames_ = 0;
  /// How often in a row the deadline has cut a step that had the whole frame's time.
  int steps_cut_ = 0;
  bool pass_begun_ = false;
  bool seen_absent_ = false;

  float usual_presence_ = 0;
  bool proven_ = false;
  bool confirmed_ = false;
  bool moved_ = false;
  std::int64_t probation_frames_ = 0;
};

}  // namespace pdmcore
