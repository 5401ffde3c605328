#include "track/identity.hpp"

#include <algorithm>
#include <cmath>

namespace pdmcore {
namespace {

// An object may always change by this `difference`. On stills, nearly all pairs of people differ by
// more, even with one camera, light and background.
constexpr float kLeastTolerance = 0.1F;
// One that keeps changing is allowed this, and its usual change on top.
constexpr float kSpareTolerance = 0.055F;
// An object that has changed little in so many frames is in a video, where cuts are rare.
// It is allowed this many times its usual change.
constexpr float kViewsToTrust = 12;
constexpr float kTrustedChanges = 3;
// One that was only glimpsed is known again within this share of its tolerance.
constexpr float kGlimpsedShare = 0.6F;
// Within this, an appearance is evidence that the object is there. A background seldom is.
constexpr float kFamiliarWithin = 0.13F;
// Each frame has this weight in the running mean of the change.
constexpr float kChangeRate = 0.1F;
// One clear view in this many goes into the gallery.
constexpr unsigned kViewsPerRemembered = 4;

}  // namespace

Identity::Identity(const Appearance& appearance, float usual_change)
    : latest_(appearance), usual_change_(usual_change) {
  gallery_.fill(appearance);
}

void Identity::see(const Appearance& appearance, bool is_clear) {
  // Stills of different objects seldom pass the cheap measure, so a row of them loosens nothing.
  const float change = plain_difference(latest_, appearance);
  if (change < tolerance()) trust_ = std::min(trust_ + 1 / kViewsToTrust, 1.0F);
  usual_change_ += trust_ * kChangeRate * (change - usual_change_);
  latest_ = appearance;
  if (!is_clear || ++clear_views_ % kViewsPerRemembered != 0) return;
  gallery_[clear_views_ / kViewsPerRemembered % kGallerySize] = appearance;
}

bool Identity::follows_on(const Appearance& appearance) const {
  // The cheap measure settles nearly every frame.
  return plain_difference(latest_, appearance) < tolerance() ||
         difference(latest_, appearance) < tolerance();
}

float Identity::mismatch(const Appearance& appearance) const {
  return from_gallery(appearance) / (tolerance() * std::lerp(kGlimpsedShare, 1.0F, trust_));
}

bool Identity::is_familiar(const Appearance& appearance) const {
  return from_gallery(appearance) < kFamiliarWithin;
}

float Identity::from_gallery(const Appearance& appearance) const {
  float least = difference(gallery_[0], appearance);
  for (const Appearance& view : std::span(gallery_).subspan(1)) {
    least = std::min(least, difference(view, appearance));
  }
  return least;
}

float Identity::tolerance() const {
  const float changes = std::lerp(1.0F, kTrustedChanges, trust_ * trust_);
  return std::max(kLeastTolerance, kSpareTolerance + changes * usual_change_);
}

}  // namespace pdmcore
