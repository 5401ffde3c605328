#pragma once

#include <chrono>
#include <optional>

#include "pdmcore/fitter.hpp"
#include "require.hpp"

namespace pdmcore {

using Clock = std::chrono::steady_clock;

/// A time limit that long loops poll. With no limit, the clock is never read.
class Deadline {
 public:
  void start(std::optional<Seconds> allowed) {
    require(!allowed || allowed->count() >= 0, "deadline must be 0 seconds or more");
    allowed_ = allowed;
    missed_ = false;
    if (allowed) begun_ = Clock::now();
  }

  /// Reads the clock.
  bool passed() {
    if (allowed_ && !missed_) missed_ = Clock::now() - begun_ >= *allowed_ - kReserve;
    return missed_;
  }

  /// Whether `passed` has said so, in which case some work was left undone.
  [[nodiscard]] bool missed() const { return missed_; }

 private:
  // About the longest stretch of work between two polls, so work stops this much early.
  static constexpr Seconds kReserve{10e-6};

  std::optional<Seconds> allowed_;
  Clock::time_point begun_;
  bool missed_ = false;
};

}  // namespace pdmcore
