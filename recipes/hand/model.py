"""The training of `ready:hand`."""

from pathlib import Path
from typing import Any

import pdmcore

_TOLERANCE = (0.15, 0.05)  # of the hand's size: the most error of any point, and of their mean


def train(data: pdmcore.Dataset, backgrounds: list[Path], **options: Any) -> pdmcore.Model:
    """`options` are the budget, the size and the checkpoint. One network serves either hand."""
    return pdmcore.Network.train(
        data,
        backgrounds=backgrounds,
        detector="network",
        reflect=True,
        tolerance=_TOLERANCE,
        **options,
    )
