"""Training the Cascade: supervised descent on descriptors, at resolutions that follow the error."""

from dataclasses import dataclass

import numpy as np

from pdmcore.dataset import Dataset
from pdmcore.progress import progress_bar
from pdmcore.train.assembly import Search, assemble
from pdmcore.train.descent import Descent
from pdmcore.train.descriptors import descriptors
from pdmcore.train.session import Session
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
    rank: int
    inputs: int  # to the ridge regression, whose cost is their square
    examples: tuple[int, int]  # the fewest and the most; five for each photo in between
    starts: int  # on each example, when there are most


BUDGETS = {
    "fast": Budget(3, 1, (24, 96), 2.0, 5, 32, 20, 900, (400, 3000), 4),
    "balanced": Budget(4, 2, (28, 200), 2.5, 3.5, 80, 36, 1500, (640, 4000), 4),
    "accurate": Budget(6, 3, (32, 320), 2.8, 2.5, 128, 64, 2400, (1500, 8000), 4),
}
_LEAST_STARTS_FACTOR = 10


def train(data: Dataset, options: Options, quality: str) -> bytes:
    """The model file of a Cascade."""
    budget = BUDGETS[quality]
    count = int(np.clip(5 * len(data), *budget.examples))
    session = Session(data, options, examples=count, colour=False)
    space = session.space
    starts = max(budget.starts * len(session.examples), _LEAST_STARTS_FACTOR * budget.examples[0])
    descent = Descent(session, starts)
    for stage in progress_bar(range(budget.stages + budget.repeats), "training", options.progress):
        if stage < budget.stages:
            scale = descent.next_scale(budget.samples_per_error, budget.widths)
        points = space.spread_points(budget.gap / scale, budget.points)
        descent.add_stage([descriptors(scale, points)], most_rank=budget.rank, most_inputs=budget.inputs)
    search = Search("cascade", descent.steps, budget.stages - 1, scale, facts={"quality": quality})
    return assemble(session, search)


def tweak(quality, **changes):
    import dataclasses

    return BUDGETS | {quality: dataclasses.replace(BUDGETS[quality], **changes)}
