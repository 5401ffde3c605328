#pragma once

#include <chrono>
#include <optional>

#include "base/require.hpp"
#include "pdmcore/seconds.hpp"

namespace pdmcore {

using Clock = std::chrono::steady_clock;

/// The clock that deadlines read. A test can put in one that counts, so that it depends on no
/// timing.
inline Clock::time_point (*deadline_clock)() = [] { return Clock::now(); };

/// A time limit that long loops poll. With no limit, the clock is never read.
class Deadline {
 public:
  void start(std::optional<Seconds> allowed) {
    require(!allowed || allowed->count() >= 0, "deadline must be 0 seconds or more");
    allowed_ = allowed;
    missed_ = false;
    if (allowed) begun_ = deadline_clock();
  }

  /// Reads the clock.
  bool passed() {
    if (allowed_ && !missed_) missed_ = deadline_clock() - begun_ >= *allowed_ - kReserve;
    return missed_;
  }

  /// An earlier one, which allows this share of the time that is left.
  [[nodiscard]] Deadline part(double share) const {
    Deadline part = *this;
    if (allowed_) *part.allowed_ -= (*allowed_ - (deadline_clock() - begun_)) * (1 - share);
    return part;
  }

  [[nodiscard]] bool is_set() const { return allowed_.has_value(); }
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
