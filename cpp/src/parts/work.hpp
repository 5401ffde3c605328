#pragma once

namespace pdmcore {

/// An amount of computing. A unit takes about a microsecond on one AVX2 core.
/// It is counted from sizes and never timed, so a budget of it gives the same results on every run.
using Work = float;

}  // namespace pdmcore
