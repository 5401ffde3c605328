"""The compiled core. Not a public interface; python/ says what each call does."""

from collections.abc import Sequence
from typing import Any

from pdmcore.arrays import Array, Box

FORMAT_VERSION: int
MAX_FILE_BYTES: int
MAX_MODES: int
MAX_OBJECTS: int
MAX_POINTS: int
kernels: Any

def instruction_sets() -> list[str]: ...
def instruction_set() -> str: ...
def use_instruction_set(name: str, /) -> None: ...
def kind_of(file: bytes, /) -> bytes: ...
def smooth(points: Array, times: Sequence[float], smoothing: float, /) -> Array: ...

class Model:
    def __init__(self, file: bytes, /) -> None: ...
    def fit(
        self,
        image: Array,
        rgb: bool,
        box: Box | None,
        start: Array | None,
        pins: Sequence[tuple[int, float, float]],
        deadline: float | None,
        angle: float | None,
        rotate: bool,
        history: bool,
        /,
    ) -> Array: ...
    def fit_boxes(self, images: Sequence[Array], boxes: Sequence[Box], /) -> list[Array]: ...
    def find(
        self,
        image: Array,
        rgb: bool,
        max_objects: int,
        rotate: bool,
        min_size: float | None,
        candidates: Sequence[Box] | None,
        /,
    ) -> list[Array]: ...
    def time_steps(self, image: Array, box: Box, /) -> list[float]: ...

class Tracker:
    def __init__(
        self,
        model: Model,
        max_objects: int,
        smoothing: float,
        search: bool,
        rotate: bool,
        min_size: float | None,
        memory: float,
        /,
    ) -> None: ...
    def start(
        self, frame: Array, rgb: bool, box: Box | None, start: Array | None, /
    ) -> list[tuple[int, Array]]: ...
    def update(
        self,
        frame: Array,
        rgb: bool,
        time: float | None,
        pins: Sequence[tuple[int, float, float]],
        deadline: float | None,
        candidates: Sequence[Box],
        /,
    ) -> list[tuple[int, Array]]: ...
    def hidden(self) -> list[tuple[int, Array]]: ...

class Sampler:
    def __init__(self, file: bytes, /) -> None: ...
    def features(self, image: Array, states: Array, /) -> Array: ...
    def texture(self, image: Array, states: Array, /) -> Array: ...
    def profiles(self, image: Array, states: Array, /) -> Array: ...
    def cues(self, image: Array, states: Array, /) -> Array: ...
    def windows(self, image: Array, states: Array, /) -> Array: ...
    def advance(self, states: Array, changes: Array, /) -> Array: ...
    def poses_in(self, boxes: Sequence[Sequence[float]], /) -> Array: ...
