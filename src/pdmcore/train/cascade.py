"""Training the Cascade: supervised descent on descriptors, at resolutions that follow the error."""

from dataclasses import dataclass

import numpy as np

from pdmcore.model_file import Tensors
from pdmcore.progress import progress_bar
from pdmcore.train.descent import Descent
from pdmcore.train.session import Session

FLOOR = 2.0
WIDTHS = (22, 320)
KAPPA = 2.0
GAP = 3.0


@dataclass(frozen=True)
class Budget:
    stages: int
    starts: int
    examples: int
    points: int
    rank: int
    inputs: int


def train_steps(session: Session, budget: Budget, log=None) -> list[list[Tensors]]:
    space = session.space
    descent = Descent(session, budget.starts)
    finest = min(WIDTHS[1], max(64, 1.25 * session.examples.native_scale * space.extent))
    width = 0.0
    for stage in progress_bar(range(budget.stages), "training stages", session.options.progress):
        error = float(np.median(descent.errors()))
        wanted = float(np.clip(KAPPA / error, WIDTHS[0], finest))
        width = width if wanted < 1.12 * width else wanted
        scale = width / space.extent
        points = space.spread_points(GAP / scale, budget.points)
        features = [{"scale": scale, "points": points, "floor": FLOOR}]
        descent.add_stage(features, most_rank=budget.rank, most_inputs=budget.inputs)
        if log:
            log(descent, width, len(points))
    return descent.steps


def train(data, options, quality: str):
    from pdmcore.train.assembly import Search, assemble

    session = Session(data, options, examples=int(np.clip(5 * len(data), 1000, 4000)), colour=False)
    steps = train_steps(session, Budget(7, int(np.clip(15 * len(session.data), 6000, 12000)), 0, 68, 48, 1500))
    return assemble(session, Search("cascade", steps, len(steps[0]) - 2, steps[0][-1]["regression"]["features"][0]["scale"], facts={"quality": quality}))
