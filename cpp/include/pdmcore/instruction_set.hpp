// Which build of the kernels runs.
#pragma once

#include <string_view>
#include <vector>

#include "pdmcore/export.h"

namespace pdmcore {

/// Those of "scalar", "portable", "neon_dot", "avx2" and "avx512" that this processor runs, slowest
/// first. "portable" is SSE4.1, NEON or WebAssembly SIMD.
PDMCORE_API std::vector<std::string_view> instruction_sets();
/// The one in use: the best, unless the environment variable PDMCORE_ISA names another.
PDMCORE_API std::string_view instruction_set();
/// Takes effect at once for all threads, even within a fit that is under way.
/// Throws Error if `name` is not available.
PDMCORE_API void use_instruction_set(std::string_view name);

}  // namespace pdmcore
