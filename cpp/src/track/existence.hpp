// The log odds that a track lies on an object, accumulated over its frames.
#pragma once

#include "base/numeric.hpp"

namespace pdmcore {

class Existence {
 public:
  /// One frame's evidence, from its fit's chance of lying on an object.
  static float evidence(float presence) {
    return bounded(std::log(presence / (1 - presence)), -kCertain, kCertain);
  }

  /// Adds one frame's evidence. `is_familiar` says that the object looks as it did in clear views.
  void observe(float presence, bool is_familiar = false) {
    latest_ = evidence(presence) + (is_familiar ? kFamiliarBonus : 0);
    // However long an object has been there, it can leave in a frame or two.
    if (latest_ < 0) log_odds_ = std::min(log_odds_, kMaxBeforeMiss);
    log_odds_ = kDecay * log_odds_ + latest_;
    if (is_certain()) mark_certain();
  }
  /// From now on, only evidence against the object ends its track. A lack of evidence does not.
  void mark_certain() { was_certain_ = true; }

  [[nodiscard]] bool is_confirmed() const { return log_odds_ >= kConfirmed; }
  [[nodiscard]] bool is_certain() const { return log_odds_ >= kCertain; }
  [[nodiscard]] bool was_certain() const { return was_certain_; }
  [[nodiscard]] bool is_gone() const {
    return log_odds_ < (was_certain_ ? kGone : kGoneIfNeverCertain);
  }
  /// The evidence of an average frame, or of the last frame if that is higher.
  [[nodiscard]] float strength() const { return std::max((1 - kDecay) * log_odds_, latest_); }

 private:
  // Neighbouring frames share their mistakes, so each keeps only this share of the old evidence.
  static constexpr float kDecay = 0.75F;
  // Thresholds on the log odds. Beside each is the steady presence that would just reach it.
  static constexpr float kCertain = 12;               // 0.95
  static constexpr float kConfirmed = 4;              // 0.73, or 0.98 in one frame
  static constexpr float kGoneIfNeverCertain = 0.8F;  // 0.55
  static constexpr float kGone = -5;                  // 0.22
  // A frame with evidence against the object first lowers the log odds to this.
  static constexpr float kMaxBeforeMiss = 8;
  // A familiar appearance adds this to a frame's evidence.
  static constexpr float kFamiliarBonus = 5;

  float log_odds_ = 0;
  float latest_ = 0;
  bool was_certain_ = false;
};

}  // namespace pdmcore
