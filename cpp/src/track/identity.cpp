#include "track/identity.hpp"

#include "base/numeric.hpp"

namespace pdmcore {
namespace {

// A still object is taken for another beyond this `difference`. On stills, 98% of pairs of people
// differ by more, even with one camera, light and background.
constexpr float kBaseTolerance = 0.085F;
// An object that keeps changing is allowed its usual change on top, up to this in all, which is
// about the median difference between two people.
constexpr float kMaxTolerance = 0.18F;
// Until its own usual change is known, an object is allowed that of a small face in real video.
constexpr float kInitialChange = 0.06F;
// One clear view in this many goes into the gallery.
constexpr int kViewsPerRemembered = 4;
// Each frame has this weight in the running means of the change and the velocity.
constexpr float kLearningRate = 0.3F;
// An object out of view is taken to keep its course for at most this many seconds.
constexpr float kLongestCoast = 1;

}  // namespace

Identity::Identity(const Appearance& appearance, const Pose& pose)
    : latest_(appearance), usual_change_(kInitialChange), pose_(pose) {
  gallery_.fill(appearance);
}

void Identity::see(const Appearance& appearance) {
  note_change(plain_difference(latest_, appearance));
  latest_ = appearance;
}

void Identity::note_change(float change) {
  usual_change_ += kLearningRate * (change - usual_change_);
}

void Identity::learn(const Pose& pose) {
  ++views_since_remembered_;
  if (views_since_remembered_ == kViewsPerRemembered) remember(latest_);
  if (seconds_since_view_ > 0) {
    const Point velocity = (pose.shift - pose_.shift) * (1 / seconds_since_view_);
    if (in_range(velocity)) velocity_ = velocity_ + (velocity - velocity_) * kLearningRate;
  }
  pose_ = pose;
  seconds_since_view_ = 0;
}

void Identity::resume(const Appearance& appearance, const Pose& pose) {
  latest_ = appearance;
  // The velocity stays, since an object that is glimpsed as it passes behind another goes on.
  pose_ = pose;
  seconds_since_view_ = 0;
}

bool Identity::follows_on(const Appearance& appearance) const {
  // The cheap measure settles nearly every frame.
  return plain_difference(latest_, appearance) < tolerance() ||
         difference(latest_, appearance) < tolerance();
}

float Identity::mismatch(const Appearance& appearance) const {
  float least = difference(gallery_[0], appearance);
  for (const Appearance& view : std::span(gallery_).subspan(1)) {
    least = std::min(least, difference(view, appearance));
  }
  return least / tolerance();
}

Pose Identity::expected_pose() const {
  Pose expected = pose_;
  expected.shift = pose_.shift + velocity_ * std::min(seconds_since_view_, kLongestCoast);
  return in_range(expected.shift) ? expected : pose_;
}

float Identity::tolerance() const {
  return std::min(kBaseTolerance + usual_change_, kMaxTolerance);
}

void Identity::remember(const Appearance& appearance) {
  gallery_[next_in_gallery_] = appearance;
  next_in_gallery_ = (next_in_gallery_ + 1) % kGallerySize;
  views_since_remembered_ = 0;
}

}  // namespace pdmcore
