"""The training of `ready:face`."""

from pathlib import Path
from typing import Any

import pdmcore

_TOLERANCE = (0.15, 0.05)  # of the face's size: the most error of any point, and of their mean
_SIGMAS = 4  # the limit of each shape mode; a yawn lies beyond the usual 3
_STAGES = 2
_CAUTION = 4  # at which under 1% of held-out backgrounds give a track


def train(data: pdmcore.Dataset, backgrounds: list[Path], **options: Any) -> pdmcore.Model:
    """`options` are the budget, the size and the checkpoint."""
    return pdmcore.Network.train(
        data,
        backgrounds=backgrounds,
        detector="network",
        stages=_STAGES,
        caution=_CAUTION,
        sigmas=_SIGMAS,
        tolerance=_TOLERANCE,
        **options,
    )
