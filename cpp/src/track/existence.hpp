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

  /// `is_familiar` says that it looks as it did when it was certainly there.
  void observe(float presence, bool is_familiar = false) {
    latest_ = evidence(presence) + (is_familiar ? kFamiliar : 0);
    // However long an object has been there, it can go in a frame or two.
    if (latest_ < 0) log_odds_ = std::min(log_odds_, kMostCredit);
    log_odds_ = kKept * log_odds_ + latest_;
    if (is_certain()) vouch();
  }
  /// From now on, it takes evidence against the object to end its track.
  void vouch() { was_certain_ = true; }

  [[nodiscard]] bool is_confirmed() const { return log_odds_ >= kConfirmed; }
  [[nodiscard]] bool is_certain() const { return log_odds_ >= kCertain; }
  [[nodiscard]] bool was_certain() const { return was_certain_; }
  [[nodiscard]] bool is_gone() const { return log_odds_ < (was_certain_ ? kGone : kUnproven); }
  /// The evidence of its usual frame, or of its last if that is more.
  [[nodiscard]] float strength() const { return std::max((1 - kKept) * log_odds_, latest_); }

 private:
  // Neighbouring frames share their mistakes, so each keeps only this share of the old evidence.
  static constexpr float kKept = 0.75F;
  // Beside each level is the chance with which every frame would bring the log odds to it.
  static constexpr float kCertain = 12;     // 0.95
  static constexpr float kConfirmed = 4;    // 0.73, or 0.98 in one frame
  static constexpr float kUnproven = 0.8F;  // 0.55
  static constexpr float kGone = -5;        // 0.22
  static constexpr float kMostCredit = 8;
  static constexpr float kFamiliar = 5;

  float log_odds_ = 0;
  float latest_ = 0;
  bool was_certain_ = false;
};

}  // namespace pdmcore
