"""Training the Cascade: supervised descent on descriptors, at resolutions that follow the error."""

from dataclasses import dataclass

import numpy as np

from pdmcore.dataset import Dataset
from pdmcore.progress import progress_bar
from pdmcore.train.assembly import Search, assemble
from pdmcore.train.descent import FEW_PHOTOS, Descent
from pdmcore.train.descriptors import descriptors
from pdmcore.train.session import MOST_MODES, Session
from pdmcore.training_options import Options


@dataclass(frozen=True)
class Budget:
    """What a quality may spend. The values were chosen on splits of the trials' training images."""

    stages: int  # each at its own resolution
    repeats: int  # further stages at the last resolution, which share its cells
    widths: tuple[float, float]  # the coarsest and finest, in samples across the object
    samples_per_error: float  # a stage's resolution puts the median error at this many samples
    gap: float  # the least distance between descriptors, in samples
    points: int  # the most descriptors in a stage
    modes: int
    rank: int
    inputs: int  # to the ridge regression, whose cost is their square
    examples: tuple[int, int]  # the fewest and the most; five for each photo in between
    starts: tuple[int, int]  # the fewest in all, and the fewest on each example


_BUDGETS = {
    "fast": Budget(3, 1, (22, 96), 2.0, 5, 28, 36, 16, 900, (400, 3000), (4000, 4)),
    "balanced": Budget(3, 2, (24, 200), 3.3, 4.5, 80, 56, 28, 1700, (640, 4000), (6400, 6)),
    "accurate": Budget(
        6, 3, (32, 300), 2.8, 2.5, 128, MOST_MODES, 64, 2400, (1500, 8000), (15000, 5)
    ),
}
_FIRST_RANK = 8  # the first stage finds little more than the pose; each may have twice the last's
# Samples per error rise from this, as a first stage must also reach starts far worse than usual.
_FIRST_SAMPLES = 2.0
# A repeat other than the last goes finer after all, if the error calls for this many times as fine.
_LEAP = 1.6
_TRACKING_STAGES = 2  # the last ones, which suffice while an object moves as foreseen


def train(data: Dataset, options: Options, quality: str) -> bytes:
    """The model file of a Cascade."""
    budget = _BUDGETS[quality]
    count = int(np.clip(5 * len(data), *budget.examples))
    session = Session(data, options, examples=count, colour=False, most_modes=budget.modes)
    space = session.space
    starts = max(budget.starts[0], budget.starts[1] * len(session.examples))
    descent = Descent(session, starts)
    # Few photos make for timid updates, and so need another.
    total, scale = budget.stages + budget.repeats + (len(data) < FEW_PHOTOS[0]), 0.0
    for stage in progress_bar(range(total), "training", options.progress):
        samples = np.interp(
            stage, (0, budget.stages - 1), (_FIRST_SAMPLES, budget.samples_per_error)
        )
        wanted = descent.next_scale(float(samples), budget.widths)
        if stage < budget.stages or (stage < total - 1 and wanted > _LEAP * scale):
            scale = wanted
        points = space.spread_points(budget.gap / scale, budget.points)
        descent.add_stage(
            descriptors(scale, points),
            most_rank=min(budget.rank, _FIRST_RANK * 2**stage),
            most_inputs=budget.inputs,
        )
    search = Search(
        "cascade", descent.finish(), total - _TRACKING_STAGES, scale, facts={"quality": quality}
    )
    return assemble(session, search)
