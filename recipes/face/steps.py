"""The Cascade's steps, for a training set far larger than its usual budgets foresee."""

from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.features import Descriptors
from pdmcore.training.steps.descent import Descent
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from recipes.face.landmarks import EYES, INNER_LIPS


@dataclass(frozen=True, kw_only=True)
class _Stage:
    width: int  # samples across the face
    gap: float  # the least between descriptors, in samples
    rank: int


# Each stage is as fine as the last one's error allows. The last two share their cells, and are all
# that a tracked frame runs, so they set its time.
_STAGES = (
    _Stage(width=26, gap=2.5, rank=10),
    _Stage(width=32, gap=3, rank=16),
    _Stage(width=44, gap=3, rank=24),
    _Stage(width=60, gap=3, rank=30),
    _Stage(width=84, gap=3, rank=36),
    _Stage(width=116, gap=3, rank=40),
    _Stage(width=116, gap=3, rank=44),
)
_TRACKING_STAGES = 2
_STARTS_PER_EXAMPLE = 3
_MOST_INPUTS = 2200  # to each regression
_WIDE_SHARE = 0.6  # of the starts; a detector's candidates are rougher than a person's boxes
_BLINKING_SHARE = 0.6  # of the restarts
_TALKING_SHARE = 0.25
_MOST_LIP_CHANGE = 0.5  # of the way to another face's lips
_UPPER_LIDS = [eye.start + at for eye in EYES for at in (1, 2)]
_LOWER_LIDS = [eye.start + at for eye in EYES for at in (5, 4)]
_UPPER_LIP = [INNER_LIPS.start + at for at in (1, 2, 3)]
_LOWER_LIP = [INNER_LIPS.start + at for at in (7, 6, 5)]
_UNDER_LIP = [55, 56, 57, 58, 59]
_MOST_OPEN_EYE = 0.07  # the gap between its lids, as a share of the face's size


class _BlinkingDescent(Descent):
    """Lids and lips move far between two frames, so restarts have theirs put anywhere."""

    def _restarted(self) -> Array:
        states, basis, rng = super()._restarted(), self._session.basis, self._rng
        rows = np.flatnonzero(self._restarts)
        points = basis.points(states[rows])
        count = (len(rows), 1)

        gaps = points[:, _LOWER_LIDS] - points[:, _UPPER_LIDS]
        wanted = 1j * basis.extent * rng.uniform(0, _MOST_OPEN_EYE, count)
        points[:, _UPPER_LIDS] += (rng.random(count) < _BLINKING_SHARE) * (gaps - wanted)

        gaps = (points[:, _LOWER_LIP] - points[:, _UPPER_LIP]).mean(axis=1, keepdims=True)
        change = rng.uniform(0, _MOST_LIP_CHANGE, count) * (rng.permutation(gaps) - gaps)
        points[:, _LOWER_LIP + _UNDER_LIP] += (rng.random(count) < _TALKING_SHARE) * change
        states[rows] = basis.states(points)
        return states


def train_steps(session: Session) -> TrainedSearch:
    """Each model's steps."""
    basis = session.basis
    descent = _BlinkingDescent(
        session,
        n_starts=_STARTS_PER_EXAMPLE * len(session.examples),
        rng=session.generator("steps"),
        wide_share=_WIDE_SHARE,
    )
    for stage in session.monitor.each("training", _STAGES):
        scale = stage.width / basis.extent
        points = basis.spread_points(stage.gap / scale, basis.n_points)
        descent.add_stage(
            Descriptors(scale=scale, points=points), most_rank=stage.rank, most_inputs=_MOST_INPUTS
        )
    return TrainedSearch(
        kind="cascade",
        steps=descent.finish(),
        tracking_step=len(_STAGES) - _TRACKING_STAGES,
        finest_scale=scale,
    )
