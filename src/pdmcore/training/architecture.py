"""A network as a graph of operations, and the graphs that training offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from pdmcore._base.checks import check_count
from pdmcore.errors import InputError, InputTypeError
from pdmcore.model.parts.network import Convolution, Operation, Sum

IMAGE = "image"
"""The name of the map that the first operation reads."""

IMAGE_CHANNELS = 3

LANES = 8
"""The core computes channels in groups of this many."""

_CELL = 4  # the side of a heat map's cell, in samples of the crop
_MOST_WIDTH = 256  # channels; the core's limit
_MOST_SIDE = 256  # samples; the core's limit
_MOST_LEVELS = 5
_MOST_BLOCKS = 8  # at each level


@dataclass(frozen=True, kw_only=True)
class Layer:
    """A convolution that has yet to be learned. Unless it is a head, it ends in a ReLU."""

    input: str
    output: str
    channels: int
    window: int = 3
    stride: int = 1
    is_head: bool = False


Graph: TypeAlias = tuple[Layer | Sum, ...]


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """A Network's size. It is a U-Net: down through its levels, then up again, adding their maps.

    Pass one as `architecture` to `Network.train`. The defaults are those of `quality="balanced"`.

    Args:
        widths: the channels of each of up to 5 levels, in multiples of 8 up to 256. The first level
            has a quarter of the crop's resolution, and each further one has half of the last's.
        blocks: the number of residual blocks at each level, up to 8. A level with none has one
            plain convolution. By default only the last level has one.
        side: of the square crop that the network sees, in samples, up to 256. It is a multiple of
            `4 * 2**len(widths)`. The heat maps have a quarter of that side.
    """

    widths: Sequence[int] = (24, 32, 48)
    blocks: Sequence[int] | None = None
    side: int = 64

    def __post_init__(self) -> None:
        for name, allowed in (("widths", Sequence), ("blocks", Sequence | None)):
            if not isinstance(getattr(self, name), allowed):
                raise InputTypeError(f"{name} must be a list, with a number for each level")
        levels = check_count("the number of widths", len(self.widths), 1, _MOST_LEVELS)
        for width in self.widths:
            if check_count("a width", width, LANES, _MOST_WIDTH) % LANES:
                raise InputError(f"a width must be a multiple of {LANES}, not {width}")
        if self.blocks is not None and len(self.blocks) != levels:
            raise InputError(f"there are {len(self.blocks)} counts of blocks for {levels} widths")
        for count in self.blocks or ():
            check_count("a count of blocks", count, 0, _MOST_BLOCKS)
        multiple = _CELL * 2**levels  # so that the coarsest map has an even side
        if check_count("side", self.side, multiple, _MOST_SIDE) % multiple:
            raise InputError(f"with {levels} levels, side must be a multiple of {multiple}")

    def trunk(self) -> Graph:
        """The operations that come before the heads."""
        blocks = self.blocks or [0] * (len(self.widths) - 1) + [1]
        graph = GraphBuilder()
        skips = []
        for level, (width, count) in enumerate(zip(self.widths, blocks, strict=True)):
            if level == 0:
                graph.convolve(width, window=_CELL + 2, stride=_CELL)
            else:
                graph.convolve(width, stride=2)
            if count == 0:
                graph.convolve(width)
            for _ in range(count):
                before = graph.latest
                graph.convolve(width)
                graph.convolve(width)
                graph.add_to(before)
            skips.append((graph.latest, width))
        for skip, width in reversed(skips[:-1]):
            graph.convolve(width, window=1)
            graph.add_to(skip)
            graph.convolve(width)
        return graph.operations


class GraphBuilder:
    """Appends operations, of which each reads what the last one wrote."""

    def __init__(self) -> None:
        self.operations: Graph = ()
        self.latest = IMAGE

    def convolve(self, channels: int, *, window: int = 3, stride: int = 1) -> None:
        """Appends a hidden convolution."""
        name = f"layer {len(self.operations)}"
        self._append(
            Layer(input=self.latest, output=name, channels=channels, window=window, stride=stride)
        )

    def add_to(self, earlier: str) -> None:
        """Appends the sum of an earlier map and the latest, which is enlarged to its size."""
        self._append(Sum(input=earlier, addend=self.latest, output=f"sum {len(self.operations)}"))

    def _append(self, operation: Layer | Sum) -> None:
        self.operations += (operation,)
        self.latest = operation.output


def head(name: str, source: str, channels: int) -> Layer:
    """A linear function of each cell of the map `source`."""
    return Layer(input=source, output=name, channels=channels, window=1, is_head=True)


def layers_of(graph: Graph) -> list[Layer]:
    """The operations that have weights."""
    return [operation for operation in graph if isinstance(operation, Layer)]


def map_sizes(graph: Graph) -> dict[str, tuple[int, int]]:
    """For each map, the samples of the image to one of its cells, and its channels."""
    sizes = {IMAGE: (1, IMAGE_CHANNELS)}
    for operation in graph:
        cell, channels = sizes[operation.input]
        if isinstance(operation, Layer):
            cell, channels = cell * operation.stride, operation.channels
        sizes[operation.output] = cell, channels
    return sizes


def trunk_of(stored: Sequence[Operation]) -> Graph:
    """The graph of a stored network, without its heads."""
    trunk: list[Layer | Sum] = []
    for one in stored:
        if isinstance(one, Sum):
            trunk.append(one)
        elif isinstance(one, Convolution) and not one.is_head:
            trunk.append(
                Layer(
                    input=one.input,
                    output=one.output,
                    channels=len(one.scales),
                    window=one.window,
                    stride=one.stride,
                )
            )
    return tuple(trunk)
