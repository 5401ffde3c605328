#pragma once

#include <chrono>

namespace pdmcore {

using Seconds = std::chrono::duration<double>;

}  // namespace pdmcore
