#pragma once

#include <span>

#include "base/deadline.hpp"

namespace pdmcore {

/// Adds its own lifetime to `times[index]`. If there is no such item, the clock is never read.
class Stopwatch {
 public:
  Stopwatch(std::span<Seconds> times, std::size_t index)
      : total_(index < times.size() ? &times[index] : nullptr) {
    if (total_ != nullptr) begun_ = Clock::now();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (total_ != nullptr) *total_ += Clock::now() - begun_;
  }

 private:
  Seconds* total_;
  Clock::time_point begun_;
};

}  // namespace pdmcore
