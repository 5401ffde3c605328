"""The hot kernels' cycles for each unit of work, in the cache: python -m bench.kernel_cycles

The call from Python is taken off. docs/processors.md sets these beside the processor's limits.
"""

from timeit import repeat

import numba
import numpy as np

from bench.systems import print_table
from pdmcore import timing
from pdmcore._core import kernels
from support.kernel_cases import CASES

# Each case's unit of work, and how many of those one call does.
UNITS = {
    "reduce BGR by 2": ("16 pixels", 120 * 9),
    "sample_grid": ("16 samples", 100 * 96 / 16),
    "bin_gradients": ("8 cells", 48 * 48 / 8),
    "describe": ("a descriptor", 68),
    "dot_bytes": ("128 products", 48 * 4896 / 128),
    **{f"convolve {n} channels": ("128 products", 256 * 9 * n * n / 128) for n in (24, 32, 48)},
}
MULTIPLY_CYCLES = 3  # from one 64-bit product to the next that needs it, on Intel and AMD alike


@numba.njit
def square_repeatedly(value, times):
    for _ in range(times):
        value *= value
    return value


def seconds(call):
    return min(repeat(call, number=5, repeat=300)) / 5


def main():
    times = 20_000
    cycles_a_second = MULTIPLY_CYCLES * times / seconds(lambda: square_repeatedly(3, times))
    nothing = np.zeros(0, np.int8)
    overhead = seconds(lambda: kernels.dot_bytes(nothing, nothing, nothing))
    tables = timing.instruction_sets()[1:]
    rows = []
    for name, (unit, count) in UNITS.items():
        case = CASES[name](np.random.default_rng(0))
        rows.append([name, unit])
        for table in tables:
            timing.use_instruction_set(table)
            rows[-1].append(f"{(seconds(case.call) - overhead) * cycles_a_second / count:.1f}")
            np.testing.assert_allclose(case.result(), case.expected, atol=case.tolerance, rtol=0)
    print_table([f"cycles at {cycles_a_second / 1e9:.1f} GHz", "for", *tables], rows)


if __name__ == "__main__":
    main()
