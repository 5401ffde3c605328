#pragma once

namespace pdmcore {

/// An amount of computing, counted from sizes and never timed, so that whatever is rationed by it
/// gives the same results on every run. A unit takes about a microsecond on one AVX2 core.
using Work = float;

}  // namespace pdmcore
