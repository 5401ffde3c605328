"""The instructions in one lfpw fit, on ARM and on x86: python -m bench.instructions [MODEL]

It counts them in QEMU's trace, so it needs qemu-user and g++-aarch64-linux-gnu, but no ARM
processor. A count is not a time: processors differ in how many instructions they finish a cycle.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import pdmcore
from bench.systems import default_model, print_table
from support.programs import ROOT, build, run
from support.scenes import mean_distance
from support.trials import Trials

# Each column's processor and table of kernels.
COLUMNS = {
    "AVX2": ("x86_64", "avx2"),
    "SSE4.1": ("x86_64", "portable"),
    "NEON": ("aarch64", "portable"),
    "NEON, dot product": ("aarch64", "neon_dot"),
}
# Each row's kernels, by a pattern that their functions' names match.
ROWS = {
    "`reduce`": "reduce_",
    "`sample_grid`": "sample_rows",
    "`bin_gradients`": "bin_gradients",
    "`blur_cells`": "blur_cells",
    "`describe`": "_18describe",
    "`dot_bytes`": "dot_bytes",
    "`add_rows`": "add_columns|add_rows",
}
BLOCK_RUN = re.compile(r"Trace \d+: \S+ \[\w+/(\w+)/\S+\] ?(\S*)")
INSTRUCTION = re.compile(r"0x(\w+): +(?:\w\w )*\w+ {2,}\S")


def program_for(processor):
    compiler = f"{processor}-linux-gnu-g++"
    system = ("CMAKE_SYSTEM_NAME=Linux", f"CMAKE_SYSTEM_PROCESSOR={processor}")
    folder = build(
        f"counted-{processor}",
        *system,
        f"CMAKE_CXX_COMPILER={compiler}",
        targets=["pdmcore_static"],
    )
    includes = (f"-I{ROOT / 'cpp' / name}" for name in ("include", "src"))
    inputs = (ROOT / "bench" / "instructions.cpp", folder / "cpp" / "libpdmcore.a")
    run(compiler, "-std=c++20", "-O1", "-static", *includes, *inputs, "-o", folder / "instructions")
    return folder / "instructions"


def count(trace):
    """The instructions run between the marks, by function. A block is listed once, when new."""
    sizes, counts, block, marks = Counter(), Counter(), None, 0
    for line in trace:
        if ran := BLOCK_RUN.match(line):
            block = None
            marks += ran[2] == "mark_for_trace"
            if marks == 1:
                counts[ran[2]] += sizes[int(ran[1], 16)]
        elif listed := INSTRUCTION.match(line):
            if block is None:
                block = int(listed[1], 16)
                sizes[block] = 0
            sizes[block] += 1
    return counts


def traced(processor, table, arguments, expected):
    emulator = (f"qemu-{processor}", "-cpu", "max", "-d", "in_asm,exec,nochain")
    with subprocess.Popen(
        list(map(str, (*emulator, program_for(processor), *arguments))),
        env=os.environ | {"PDMCORE_ISA": table},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        counts = count(process.stderr)
        assert mean_distance(np.loadtxt(process.stdout), expected) < 0.1
    rows = [sum(n for name, n in counts.items() if re.search(part, name)) for part in ROWS.values()]
    return [*rows, counts.total() - sum(rows), counts.total()]


def main(path=None):
    trials = Trials("lfpw")
    model = pdmcore.load(path) if path else default_model(trials)
    image, box = trials.folds[0].test.image(0), trials.folds[0].boxes[0, 0]
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "model.pdm"), Path(folder, "pixels")
        model.save(files[0])
        image.tofile(files[1])
        arguments = (*files, *image.shape[1::-1], *box)
        expected = model.fit(image, box).points
        columns = [traced(*column, arguments, expected) for column in COLUMNS.values()]
    names = [*ROWS, "the rest", "a fit"]
    print_table(
        ["thousands of instructions", *COLUMNS],
        [
            [name, *np.rint(row / 1e3).astype(int)]
            for name, row in zip(names, np.transpose(columns), strict=True)
        ],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
