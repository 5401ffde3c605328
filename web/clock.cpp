// Makes deadlines read module/clock.js, since the browser's own clock is too coarse for them.
#include <emscripten.h>

#include "base/deadline.hpp"

EM_JS(double, poll_milliseconds, (), { return Module.pollClock(); })

namespace pdmcore {
namespace {

Clock::time_point poll_clock() {
  const std::chrono::duration<double, std::milli> elapsed(poll_milliseconds());
  return Clock::time_point(std::chrono::duration_cast<Clock::duration>(elapsed));
}

[[maybe_unused]] const auto kInstalled = deadline_clock = poll_clock;

}  // namespace
}  // namespace pdmcore
