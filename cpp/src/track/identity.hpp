// What tells one object from others: how it looks, and where it is heading.
#pragma once

#include "track/appearance.hpp"

namespace pdmcore {

class Identity {
 public:
  /// Begins with a first view of an object.
  Identity(const Appearance& appearance, const Pose& pose);
  Identity() = default;

  /// Notes that so many seconds have passed, whether or not the object is in view.
  void wait(float seconds) { seconds_since_view_ += seconds; }
  /// Takes a new appearance, or only notes how far a glance found this frame's from the latest.
  void see(const Appearance& appearance);
  void note_change(float change);
  /// Learns the object's look and course from this frame. Call it only for a clear view: one in
  /// which the fit is in doubt, or another object overlaps it, may be of something else.
  void learn(const Pose& pose);
  /// Takes the object up again after a loss.
  void resume(const Appearance& appearance, const Pose& pose);

  /// Whether this could be the same object as in the last frame, with no cut between them.
  [[nodiscard]] bool follows_on(const Appearance& appearance) const;
  /// How unlike the object's recent clear views this is. Above 1, it is another object.
  [[nodiscard]] float mismatch(const Appearance& appearance) const;

  /// Where the object would be by now, had it kept its course since its last clear view.
  [[nodiscard]] Pose expected_pose() const;

 private:
  static constexpr int kGallerySize = 6;

  [[nodiscard]] float tolerance() const;
  void remember(const Appearance& appearance);

  Appearance latest_;
  /// The latest few clear views, some frames apart. The oldest is overwritten.
  std::array<Appearance, kGallerySize> gallery_;
  int next_in_gallery_ = 0;
  int views_since_remembered_ = 0;
  /// How much the appearance changes from frame to frame, by `plain_difference`.
  float usual_change_ = 0;

  Pose pose_;
  Point velocity_;  ///< In pixels a second.
  float seconds_since_view_ = 0;
};

}  // namespace pdmcore
