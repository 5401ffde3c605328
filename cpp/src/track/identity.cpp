#include "track/identity.hpp"

#include <algorithm>
#include <cmath>

namespace pdmcore {
namespace {

// An object may always change by this `difference`. On stills, nearly all pairs of people differ by
// more, even with one camera, light and background.
constexpr float kLeastTolerance = 0.1F;
// The tolerance is this plus a multiple of the object's usual change, if that sum is higher.
constexpr float kBaseTolerance = 0.055F;
// After this many frames with little change, an object is taken to be in a video.
constexpr float kViewsToTrust = 12;
// In a video cuts are rare, so the tolerance allows for this many times the usual change.
constexpr float kTrustedChanges = 3;
// An object that was only seen briefly is recognised within this share of its tolerance.
constexpr float kNewObjectShare = 0.6F;
// An appearance within this `difference` of the gallery is evidence that the object is there.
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

void Identity::observe(const Appearance& appearance, bool is_clear) {
  // Stills of different objects seldom pass the cheap measure, so a row of them loosens nothing.
  const float change = raw_difference(latest_, appearance);
  if (change < tolerance()) trust_ = std::min(trust_ + 1 / kViewsToTrust, 1.0F);
  usual_change_ += trust_ * kChangeRate * (change - usual_change_);
  latest_ = appearance;
  if (!is_clear || ++clear_views_ % kViewsPerRemembered != 0) return;
  gallery_[clear_views_ / kViewsPerRemembered % kGallerySize] = appearance;
}

bool Identity::continues(const Appearance& appearance) const {
  // The cheap measure settles nearly every frame.
  return raw_difference(latest_, appearance) < tolerance() ||
         difference(latest_, appearance) < tolerance();
}

float Identity::mismatch(const Appearance& appearance) const {
  return from_gallery(appearance) / (tolerance() * std::lerp(kNewObjectShare, 1.0F, trust_));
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
  return std::max(kLeastTolerance, kBaseTolerance + changes * usual_change_);
}

}  // namespace pdmcore
