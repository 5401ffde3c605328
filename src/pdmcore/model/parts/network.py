"""The parts of a Network: its one step, its judge, and the detectors that go with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Detector, Judge, Part, Step

_CERTAIN_LOG_ODDS = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer(Part):
    """A convolution of bytes. Each output is (inputs · weights) × scale + offset."""

    window: int
    stride: int
    weights: Array  # (channels, window, window, input channels) int8
    scales: Array  # (channels,)
    offsets: Array  # (channels,)
    joins: int | None = None  # the earlier layer to whose output this one's is added

    @classmethod
    def of(cls, tensors: Mapping[str, Array]) -> Self:
        """The layer that a file holds under these names."""
        return cls(
            window=int(tensors["window"]),
            stride=int(tensors["stride"]),
            weights=tensors["weights"],
            scales=tensors["scales"],
            offsets=tensors["offsets"],
            joins=int(tensors["joins"]) if "joins" in tensors else None,
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkStep(Step):
    """Heat maps from a crop of the image, and the likeliest shape under them."""

    kind = "network"

    side: int  # of the crop, in samples
    planes: int  # 1 for grey, 3 for colour
    whole_image: int  # 1 if the crop is the whole image, and 0 if it lies round the shape
    close_up: float | None  # how much a second look at each point of a whole image is enlarged
    fill: float | None  # the shape's share of a crop that lies round it
    iterations: int  # the most looks; it looks again only if the crop would move
    trust: float  # how much a visible point's evidence counts against the shape model
    layers: tuple[Layer, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkJudge(Judge):
    """Two logistic regressions on how sharp the heat maps are and how much is in view."""

    kind = "network"

    weights: Array  # (2, cues) the log odds of being on the object, and then of being right
    error_gain: float  # a point's expected error is gain × doubt ^ power
    error_power: float

    @classmethod
    def always_sure(cls) -> Self:
        """A judge that accepts every fit, and gives each point's doubt as its uncertainty."""
        weights = np.zeros((2, len(_core.NETWORK_CUES)))
        weights[:, _core.NETWORK_CUES.index("constant")] = _CERTAIN_LOG_ODDS
        return cls(weights=weights, error_gain=1.0, error_power=1.0)


@dataclass(frozen=True, kw_only=True, eq=False)
class WholeImageDetector(Detector):
    """Offers one start, for steps that look at the whole image whatever the start."""

    kind = "whole_image"

    share: float  # the usual size of the object, as a share of the image's longer side


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkDetector(Detector):
    """A network that gives each cell of a tile a score, and the pose of the object there."""

    kind = "network"

    side: int  # of a tile, in samples
    planes: int  # 1 for grey, 3 for colour
    border: int  # the cells along each edge of a tile that serve only as context
    object_cells: float  # how many cells an object of the size being sought spans
    size_step: float  # the ratio between the sizes that are sought
    least_share: float  # the default smallest object, as a share of the image's shorter side
    layers: tuple[Layer, ...]
