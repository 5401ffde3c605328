"""Where, and on what code, a figure was measured."""

import os

from cpuinfo import get_cpu_info

from pdmcore import timing
from support.programs import ROOT, run


def description():
    processor = get_cpu_info()
    family = f"family {processor.get('family')}, model {processor.get('model')}"
    commit = run("git", "rev-parse", "--short", "HEAD", cwd=ROOT).strip()
    return (
        f"{processor['brand_raw']} ({family}), {os.cpu_count()} cores, "
        f"{timing.instruction_set()}; commit {commit}"
    )
