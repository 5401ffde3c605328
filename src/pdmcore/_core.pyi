"""The compiled core. Not a public interface; python/ says what each call does."""

from collections.abc import Sequence
from typing import Any

from pdmcore._base.arrays import Array, Box, CoreImage

CELL_CHANNELS: int
DESCRIPTOR_SIZE: int
FIT_HEAD: int
SOURCE_DIGEST: str
FORMAT_VERSION: int
JUDGE_NEIGHBOURS: int
MAX_ATTRIBUTES: int
MAX_FEATURE: int
MAX_FILE_BYTES: int
MAX_JUDGE_OUTPUT: float
MAX_MODES: int
MAX_NAME_BYTES: int
MAX_OBJECTS: int
MAX_POINTS: int
POINT_CUES: tuple[str, ...]
POOLED_CUES: tuple[str, ...]
POSE_TERMS: int
RESTRICTIONS: tuple[str, ...]
kernels: Any

def instruction_sets() -> list[str]: ...
def instruction_set() -> str: ...
def use_instruction_set(name: str) -> None: ...
def register_errors(
    *, input: type[Exception], format: type[Exception], busy: type[Exception]
) -> None: ...
def pixel_statistics(
    image: Array, side: int, box: Sequence[float] | None, box_side: int, ceiling: float, /
) -> tuple[float, float, float, float, int, float]: ...
def watch_steps(count: int, /) -> None: ...
def watched_seconds() -> list[float]: ...
def head_pose(shapes: Array, points: Array, /) -> list[float]: ...
def yuv_to_bgr(image: CoreImage, /) -> Array: ...
def smooth(points: Array, times: Sequence[float], smoothing: float, /) -> Array: ...

class File:
    def __init__(self, contents: bytes) -> None: ...
    def kind(self) -> str: ...
    def metadata(self, key: str) -> bytes: ...
    def tensors(self) -> list[tuple[bytes, str, list[int], Array]]: ...

class Model:
    def __init__(self, file: File | bytes) -> None: ...
    def fit(
        self,
        image: CoreImage,
        rgb: bool = False,
        box: Box | None = None,
        start: Array | None = None,
        pins: Sequence[tuple[int, float, float]] = (),
        deadline: float | None = None,
        angle: float | None = None,
        rotate: bool = False,
        history: bool = False,
    ) -> Array: ...
    def fit_boxes(self, images: Sequence[Array], boxes: Sequence[Box]) -> list[Array]: ...
    def find(
        self,
        image: CoreImage,
        rgb: bool,
        max_objects: int,
        rotate: bool,
        min_size: float | None,
        min_confidence: float | None,
        candidates: Sequence[Box] | None,
        deadline: float | None,
    ) -> tuple[list[Array], bool]: ...
    def has_depth(self) -> bool: ...
    def attributes(self) -> list[bytes]: ...
    def step_count(self) -> int: ...

class Tracker:
    def __init__(
        self,
        model: Model,
        *,
        max_objects: int,
        smoothing: float,
        search: bool,
        rotate: bool,
        min_size: float | None,
        memory: float,
        min_confidence: float | None,
        exact: bool,
    ) -> None: ...
    def start(
        self,
        frame: CoreImage,
        rgb: bool,
        box: Box | None,
        start: Array | None,
        deadline: float | None,
        /,
    ) -> list[tuple[int, Array]]: ...
    def update(
        self,
        frame: CoreImage,
        rgb: bool,
        time: float | None,
        pins: Sequence[tuple[int, float, float]],
        deadline: float | None,
        candidates: Sequence[Box],
        whole_search: bool,
        /,
    ) -> list[tuple[int, Array]]: ...
    def hidden(self) -> list[tuple[int, Array]]: ...
    def searching(self) -> bool: ...
    def wants_candidates(self) -> bool: ...

class Observer:
    def __init__(self, model: Model) -> None: ...
    def from_starts(self, image: Array, starts: Array) -> dict[str, Array]: ...
    def from_candidates(self, image: Array, count: int, min_size: float) -> dict[str, Array]: ...

class Sampler:
    def __init__(self, file: bytes) -> None: ...
    def features(self, image: Array, states: Array) -> Array: ...
    def texture(self, image: Array, states: Array) -> Array: ...
    def profiles(self, image: Array, states: Array) -> Array: ...
    def windows(self, image: Array, states: Array) -> Array: ...
    def advance(self, states: Array, changes: Array) -> Array: ...
    def poses_in(self, boxes: Sequence[Sequence[float]]) -> Array: ...

def warp(image: Array, nodes: Array, side: int) -> Array: ...

CROP_CHANNELS: int
CROP_MEAN: int
CROP_DEVIATION: int
NETWORK_CUES: int

def network_crops(images: Array, planes: int) -> Array: ...
def network_outputs(file: bytes, head: str, crops: Array) -> Array: ...
