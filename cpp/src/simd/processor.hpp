// Which tables of kernels this processor can run.
#pragma once

#include <vector>

#include "simd/kernels.hpp"

namespace pdmcore {

/// Slowest first. The scalar table is always among them.
std::vector<const Kernels*> runnable_tables();

}  // namespace pdmcore
