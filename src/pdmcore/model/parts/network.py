"""The parts of a Network: its operations, its one step, and the detectors that go with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Detector, Part, Step
from pdmcore.model.parts.steps import PatchMatchers


@dataclass(frozen=True, kw_only=True, eq=False)
class Convolution(Part):
    """A convolution of bytes. Each output is (inputs · weights) × scale + offset."""

    kind = "convolution"

    input: str
    output: str
    is_head: int  # 1 if the output stays in floating point; otherwise it ends in a ReLU
    window: int
    stride: int
    weights: Array  # (channels, window, window, input channels) int8
    scales: Array  # (channels,)
    offsets: Array  # (channels,)


@dataclass(frozen=True, kw_only=True)
class Sum(Part):
    """The sum of two maps. The addend is first enlarged to the input's size."""

    kind = "sum"

    input: str
    addend: str
    output: str


Operation: TypeAlias = Convolution | Sum


def operations_in(tensors: Mapping[str, Array]) -> tuple[Operation, ...]:
    """The list "operations" of a network that a file holds under these names."""
    operations: list[Operation] = []
    for index in count():
        prefix = f"operations.{index}."
        if f"{prefix}convolution.output" in tensors:
            operations.append(Convolution.read(tensors, f"{prefix}convolution."))
        elif f"{prefix}sum.output" in tensors:
            operations.append(Sum.read(tensors, f"{prefix}sum."))
        else:
            break
    return tuple(operations)


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkStep(Step):
    """Heat maps from a crop of the image, and the likeliest shape under them."""

    kind = "network"

    side: int  # of the crop, in samples
    planes: int  # 1 for grey, 3 for colour
    whole_image: int  # 1 if the crop is the whole image, and 0 if it lies round the shape
    close_up: float | None  # how much a second pass on each point of a whole image is enlarged
    fill: float | None  # the shape's share of a crop that lies round it
    iterations: int  # the most forward passes; it runs again only if the crop would move
    trust: float = 1.0  # how much a visible point's evidence counts against the shape model
    least_variance: float = 0.01  # that of the sharpest heat map's point, in squared cells
    slack: float = 0.0  # the variance of a point about the shape model, in squared model units
    refinements: tuple[PatchMatchers, ...] = ()  # local experts, from coarse to fine
    attribute_count: int | None = None  # of a network that has a head for attributes
    operations: tuple[Operation, ...]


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
    operations: tuple[Operation, ...]
