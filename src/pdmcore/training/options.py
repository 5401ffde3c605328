"""The options of the fitters' `train` methods: their names, types, defaults and checks.

The docstrings of those methods, in fitters.py, say what each means.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from pdmcore._base.arrays import ImageLike, PathLike
from pdmcore._base.checks import as_number, check_choice, check_count
from pdmcore._base.progress import CancelFlag, ProgressCallback
from pdmcore.errors import InputError, InputTypeError
from pdmcore.model.model import Model
from pdmcore.shape.model import RESTRICTIONS
from pdmcore.training.architecture import Architecture

QUALITIES = ("fast", "balanced", "accurate")
DESCRIPTORS = ("auto", "profile", "patch", "both")
TEXTURES = ("auto", "grey", "colour", "gradient")
SEARCHES = ("learned", "appearance")
DETECTORS = ("template", "network")
_LEAST_EXAMPLES = 256
_MOST_THREADS = 1024
_MOST_STAGES = 8


@dataclass(frozen=True, kw_only=True)
class Options:
    """What every fitter takes."""

    variance: float | None = None
    n_modes: int | None = None
    max_error: float | None = None
    restriction: str = "soft"
    sigmas: float = 3.0
    reflect: bool | None = None
    tolerance: float | tuple[float, float] | None = None
    detector: bool | str = True
    backgrounds: PathLike | Iterable[ImageLike] | None = None
    caution: float = 1.0
    examples: int | None = None
    checkpoint: PathLike | None = None
    seed: int = 0
    threads: int | None = None
    progress: bool | ProgressCallback = False
    cancel: CancelFlag | None = None

    def __post_init__(self) -> None:
        if self.variance is not None:
            _check_share("variance", self.variance)
        as_number("max_error", self.max_error)
        check_choice("restriction", self.restriction, RESTRICTIONS)
        if not isinstance(self.sigmas, Real):
            raise InputTypeError(f"sigmas must be a number, not {self.sigmas!r}")
        if self.reflect is not None:
            _check_switch("reflect", self.reflect)
        if isinstance(self.tolerance, tuple) and len(self.tolerance) == 2:
            for share in self.tolerance:
                _check_share("tolerance", share)
        elif self.tolerance is not None:
            _check_share("tolerance", self.tolerance)
        if isinstance(self.detector, str):
            check_choice("detector", self.detector, DETECTORS)
        else:
            _check_switch("detector", self.detector)
        if not isinstance(self.caution, Real) or not 0.01 <= self.caution <= 100:
            raise InputError(f"caution must be from 0.01 to 100, not {self.caution!r}")
        self._check_sources()
        check_count("seed", self.seed, 0, 2**63 - 1)
        if self.threads is not None:
            check_count("threads", self.threads, 1, _MOST_THREADS)
        if self.progress is not None and not callable(self.progress):
            _check_switch("progress", self.progress)
        if self.cancel is not None and not isinstance(self.cancel, CancelFlag):
            raise InputTypeError(f"cancel must be a threading.Event, not {self.cancel!r}")

    @property
    def has_network(self) -> bool:
        """Whether any part is a network."""
        return self.detector == "network"

    @property
    def start_model(self) -> Model | None:
        """The model whose weights the training begins with."""
        return None

    def _check_sources(self) -> None:
        backgrounds = self.backgrounds
        if not isinstance(backgrounds, str | os.PathLike | None):
            is_one_picture = (
                isinstance(backgrounds, np.ndarray)
                and backgrounds.dtype.kind not in "UO"
                and backgrounds.ndim < 4
            )
            if not isinstance(backgrounds, Iterable) or is_one_picture:
                raise InputTypeError("backgrounds must be a folder, or a list of files or pictures")
            # Two fitters may read them, and a generator would serve only the first.
            object.__setattr__(self, "backgrounds", list(backgrounds))
        if not isinstance(self.checkpoint, str | os.PathLike | None):
            raise InputTypeError(f"checkpoint must be a folder's path, not {self.checkpoint!r}")
        if self.examples is not None:
            check_count("examples", self.examples, _LEAST_EXAMPLES)
            if not self.has_network:
                raise InputError("examples= is for a Network, or for detector='network'")


@dataclass(frozen=True, kw_only=True)
class CascadeOptions(Options):
    """What `Cascade.train` takes."""

    quality: str = "balanced"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("quality", self.quality, QUALITIES)


@dataclass(frozen=True, kw_only=True)
class AsmOptions(Options):
    """What `ASM.train` takes."""

    descriptor: str = "auto"
    profile_length: int = 4
    colour: bool | None = None
    levels: int | None = None
    iterations: int | Sequence[int] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("descriptor", self.descriptor, DESCRIPTORS)
        check_count("profile_length", self.profile_length, 1, 64)
        if self.colour is not None:
            _check_switch("colour", self.colour)
        if isinstance(self.iterations, Sequence):
            for count in self.iterations:
                check_count("iterations", count, 1, 100)
            if self.levels not in (None, len(self.iterations)):
                raise InputError(
                    f"there are {len(self.iterations)} iteration counts for {self.levels} levels"
                )
        elif self.iterations is not None:
            check_count("iterations", self.iterations, 1, 100)
        if self.n_levels is not None:
            check_count("levels", self.n_levels, 1, 16)

    @property
    def n_levels(self) -> int | None:
        """The number of levels, if `levels` or a list of `iterations` states it."""
        return len(self.iterations) if isinstance(self.iterations, Sequence) else self.levels


@dataclass(frozen=True, kw_only=True)
class AamOptions(Options):
    """What `AAM.train` takes."""

    texture: str = "auto"
    texture_pixels: int = 5000
    texture_variance: float = 0.95
    appearance_variance: float = 0.99
    search: str = "learned"
    refine: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("texture", self.texture, TEXTURES)
        check_count("texture_pixels", self.texture_pixels, 100, 200_000)
        _check_share("texture_variance", self.texture_variance)
        _check_share("appearance_variance", self.appearance_variance)
        check_choice("search", self.search, SEARCHES)
        check_count("refine", self.refine, 0, 100)


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(Options):
    """What `Network.train` takes."""

    # The shape model already weighs each point by its variance. Limits near 3 would bend new poses
    # away from points that the network is sure of.
    sigmas: float = 30.0
    quality: str | None = None
    start: Model | PathLike | None = None
    architecture: Architecture | None = None
    whole_image: bool | None = None
    stages: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("stages", self.stages, 0, _MOST_STAGES)
        if self.quality is not None:
            check_choice("quality", self.quality, QUALITIES)
        if self.start is not None and not isinstance(self.start, str | os.PathLike):
            _check_network(self.start)
        if self.whole_image is not None:
            _check_switch("whole_image", self.whole_image)
        if not isinstance(self.architecture, Architecture | None):
            raise InputTypeError(
                f"architecture must be a pdmcore.Architecture, not {self.architecture!r}"
            )
        if self.whole_image and self.detector == "network":
            raise InputError("a Network that looks at the whole image has no use for a detector")
        if self.whole_image and self.stages:
            raise InputError("stages= needs a shape to follow, so it rules out whole_image=True")

    @property
    def has_network(self) -> bool:
        return True

    @property
    def start_model(self) -> Model | None:
        """`start`, which `Network.train` has loaded if it was given as a path."""
        assert self.start is None or isinstance(self.start, Model)
        return self.start

    @property
    def chosen_quality(self) -> str:
        """`quality`, or else that of the start, or else "balanced"."""
        start = self.start_model
        inherited = None if start is None else start.training.get("quality")
        return self.quality or (inherited if inherited in QUALITIES else "balanced")


def _check_network(start: object) -> None:
    kind = type(start).__name__
    if not isinstance(start, Model):
        raise InputTypeError(f"start must be a Network, its file or a ready name, not {kind}")
    if getattr(start, "kind", None) != "network":
        raise InputTypeError(
            f"start must be a Network, whose layers are the first weights, and this {kind} has no "
            "layers: train without a start, or let it propose labels with `annotate --model`"
        )


def _check_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} must be above 0 and at most 1, not {value!r}")


def _check_switch(name: str, value: object) -> None:
    if not isinstance(value, int | np.bool_):
        raise InputTypeError(f"{name} must be True or False, not {value!r}")
