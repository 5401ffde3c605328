// The tracker's last resort, under a deadline that is shorter than work that cannot be split.
#pragma once

#include "base/deadline.hpp"

namespace pdmcore {

/// Does the task with the deadline lifted. It is in force again afterwards.
template <typename Task>
void overrun(Deadline& deadline, Task task) {
  const Deadline in_force = deadline;
  deadline.start({});
  task();
  deadline = in_force;
}

}  // namespace pdmcore
