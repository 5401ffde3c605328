// What one object has looked like, which tells it from others.
#pragma once

#include "track/appearance.hpp"

namespace pdmcore {

class Identity {
 public:
  Identity() = default;
  /// Begins with a first view of an object, and a guess at how much that changes in a frame.
  explicit Identity(const Appearance& appearance, float usual_change = 0);

  /// Learns from one frame's appearance. `is_clear` says that no other object overlaps this one.
  /// Only clear views enter the gallery, since the others may show the wrong object.
  void observe(const Appearance& appearance, bool is_clear);
  /// Goes on from a view without learning from it: after a loss, or while the fit is in doubt.
  void resume(const Appearance& appearance) { latest_ = appearance; }
  /// Whether the object is known to be in a video, and not in a series of stills.
  [[nodiscard]] bool is_in_video() const { return trust_ == 1; }
  void mark_in_video() { trust_ = 1; }

  /// Whether this could be the same object as in the last frame, with no cut between them.
  [[nodiscard]] bool continues(const Appearance& appearance) const;
  /// How unlike the object's recent clear views this is. Above 1, it is another object.
  [[nodiscard]] float mismatch(const Appearance& appearance) const;
  /// Whether it is so like one of those views that no background would be.
  [[nodiscard]] bool is_familiar(const Appearance& appearance) const;

 private:
  static constexpr int kGallerySize = 6;

  [[nodiscard]] float from_gallery(const Appearance& appearance) const;
  [[nodiscard]] float tolerance() const;

  Appearance latest_;
  /// The latest few clear views, some frames apart. The oldest is overwritten.
  std::array<Appearance, kGallerySize> gallery_;
  unsigned clear_views_ = 0;
  float trust_ = 0;  ///< how sure it is that this is a video, from 0 to 1
  /// How much the appearance changes from frame to frame, by `raw_difference`.
  float usual_change_ = 0;
};

}  // namespace pdmcore
