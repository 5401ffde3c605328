"""The four fitters, choosing among them, and loading any. Training code loads only when used."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pdmcore import _core, ready
from pdmcore._base.arrays import Array, PathLike
from pdmcore._base.checks import check_choice
from pdmcore._base.files import regular_file
from pdmcore.errors import Error, FileError, FormatError, InputTypeError, MissingFileError
from pdmcore.model.appearance import Appearance
from pdmcore.model.file import Contents
from pdmcore.model.model import Model
from pdmcore.training.options import AamOptions, AsmOptions, CascadeOptions, NetworkOptions, Options

if TYPE_CHECKING:
    from pdmcore.data.dataset import Dataset

_Fields = ParamSpec("_Fields")
_Options = TypeVar("_Options", bound=Options)
_Model = TypeVar("_Model", bound=Model)


NETWORK_OPTIONS = ("start", "architecture", "whole_image", "stages", "examples")
"""With no `method`, each of these chooses a Network."""


def _record_of(record: Callable[..., _Options], options: Mapping[str, Any]) -> _Options:
    if unknown := sorted(options.keys() - inspect.signature(record).parameters.keys()):
        raise InputTypeError(f"train() has no option {unknown[0]!r}")
    return record(**options)


def _with_keywords(
    record: Callable[_Fields, _Options],
) -> Callable[
    [Callable[[type[_Model], "Dataset", _Options], _Model]],
    Callable[Concatenate[type[_Model], "Dataset", _Fields], _Model],
]:
    """Lets a `train` method be called with the fields of its options record as keywords.

    So the record alone declares them, for callers, type checkers and `help` alike.
    """
    keywords = inspect.signature(record).parameters

    def decorate(
        method: Callable[[type[_Model], "Dataset", _Options], _Model],
    ) -> Callable[Concatenate[type[_Model], "Dataset", _Fields], _Model]:
        def train(
            cls: type[_Model], data: "Dataset", *others: _Fields.args, **options: _Fields.kwargs
        ) -> _Model:
            if others:
                raise InputTypeError("train() takes one Dataset, and its options by name")
            return method(cls, data, _record_of(record, options))

        update_wrapper(train, method)
        signature = inspect.signature(method)
        *leading, _ = signature.parameters.values()
        vars(train)["__signature__"] = signature.replace(parameters=[*leading, *keywords.values()])
        # `Concatenate` cannot say that `data` may be given by name too.
        return train  # type: ignore[return-value]

    return decorate


class Cascade(Model):
    """A shape model driven by learned linear updates on gradient descriptors."""

    kind = "cascade"

    @classmethod
    @_with_keywords(CascadeOptions)
    def train(cls, data: "Dataset", options: CascadeOptions) -> "Cascade":
        """Trains on five labelled images or more. The same data and seed give the same model.

        Every option but `quality` is shared by all four fitters.

        Args:
            quality: "fast", "balanced" or "accurate", for 4, 5 or 9 stages.
            variance: limits the shape model to this share of the variance, as in
                `ShapeModel.train`. By default it has up to 76 modes of the warped training shapes,
                so it can follow shapes that a few labels do not span.
            n_modes: limits it to so many modes instead.
            max_error: limits it to the fewest modes that reach this error instead, in pixels.
            restriction: how shape parameters are limited. "sigma" and "observed" clip them, and
                "soft" lets them pass the limits by up to one standard deviation.
            sigmas: those limits, in standard deviations.
            reflect: whether fits also try mirrored poses. By default, if the labels mix both.
            tolerance: a fit is right only if no visible point is further off than this share of
                the object's longer side (0.15). A pair also sets the limit on the mean error.
            detector: what `find` and the tracker look for objects with. True or "template" suits
                objects of one outline. "network" copes with any pose and angle, but needs hundreds
                of pictures and takes far longer to train. False leaves it out.
            backgrounds: pictures with no object, from which it learns what to reject: a folder, or
                a list of files or arrays. Those with a look-alike in their middle teach most.
                Beyond about 10,000, an evenly spaced part may be used.
            caution: how much worse it is to find an object that is not there than to miss one,
                from 0.01 to 100. A higher one gives fewer false finds, and misses more objects.
            examples: how many a Network learns from. A detector network gets half as many, up to
                600,000.
            checkpoint: a folder in which each network saves its progress every 30 seconds. The
                same call then resumes, and gives the same model as an unbroken run.
            seed: of every random step. Another processor may round to another model.
            threads: how many share the work; by default one for each core, up to 16. The model is
                the same for any number. Meanwhile BLAS and OpenCV are held to one thread each.
            progress: True shows bars on a terminal. A function is called now and then, on this
                thread, with the phase's name and the share of the whole training that is done.
            cancel: a `threading.Event`. Once it is set, training raises `CancelledError` within
                about a second.
        """
        from pdmcore.training import pipeline
        from pdmcore.training.methods.cascade import CascadeMethod

        return cls(pipeline.train(data, CascadeMethod(options)))


class ASM(Model):
    """An active shape model: each landmark looks for its place, and the shape model arbitrates."""

    kind = "asm"

    @classmethod
    @_with_keywords(AsmOptions)
    def train(cls, data: "Dataset", options: AsmOptions) -> "ASM":
        """Trains on five labelled images or more. `Cascade.train` lists the shared options.

        Args:
            descriptor: "profile" (along contour normals; patches for points on no contour), "patch"
                (2-D gradient descriptors), or "both". "auto" has patches at every level, and adds
                profiles at the finest if they lower the held-out error.
            profile_length: samples to each side of a landmark.
            colour: whether profiles see colour. By default they do, except under "auto".
            levels: of resolution. By default it follows from the objects' size in pixels.
            iterations: the most at each level: one number, or one for each level from the coarsest.
                By default 2, or 4 under "profile" and "both".
        """
        from pdmcore.training import pipeline
        from pdmcore.training.methods.asm import AsmMethod

        return cls(pipeline.train(data, AsmMethod(options)))


class AAM(Model):
    """An active appearance model: it matches the whole texture, and can draw the object."""

    kind = "aam"

    @classmethod
    @_with_keywords(AamOptions)
    def train(cls, data: "Dataset", options: AamOptions) -> "AAM":
        """Trains on five labelled images or more. `Cascade.train` lists the shared options.

        Args:
            texture: "grey", "colour" or "gradient" (orientations). "auto" models colour, and has
                the learned search read gradient orientations.
            texture_pixels: in the texture model, which `refine` and the "appearance" search match.
            texture_variance: the share of the variance that the texture model keeps.
            appearance_variance: the share that the combined model of shape and texture keeps.
            search: "learned" is a chain of updates to pose and shape, each from a coarser texture;
                "appearance" is Cootes's search over the combined parameters, which is slower.
            refine: how many Gauss-Newton iterations (alternating inverse compositional) finish
                the search. They help the "appearance" search most.
        """
        from pdmcore.training import pipeline
        from pdmcore.training.methods.aam import AamMethod

        return cls(pipeline.train(data, AamMethod(options)))

    @cached_property
    def appearance(self) -> Appearance:
        """The texture model and the combined appearance model."""
        return Appearance.from_tensors(self.shape_model, self._contents.group("appearance"))

    def render(self, parameters: ArrayLike = ()) -> Array:
        """The object for appearance parameters (k,), over black: BGR, uint8, (H, W, 3)."""
        return self.appearance.render(*self.appearance.split(parameters))

    def render_texture(self, parameters: ArrayLike = ()) -> Array:
        """The texture for texture parameters (t,), on the mean shape: BGR, uint8, (H, W, 3)."""
        return self.appearance.render((), parameters)


class Network(Model):
    """A tiny heat-map network under a shape model, for objects that bend, fold and hide parts."""

    kind = "network"

    @classmethod
    @_with_keywords(NetworkOptions)
    def train(cls, data: "Dataset", options: NetworkOptions) -> "Network":
        """Trains on five labelled images or more. `Cascade.train` lists the shared options.

        From 3-D labels, it also learns each point's depth. Its `sigmas` is 30, since tighter limits
        would bend a new pose away from points that the network is sure of.

        Args:
            quality: "fast", "balanced" or "accurate": about 3, 5 or 25 million multiply-adds a
                pass, and at least 16,000, 48,000 or 120,000 examples to learn from. By default
                that of `start`, or else "balanced".
            start: another Network to begin from, whatever its points: a model, its file, or a
                ready model's name. Its hidden layers are the first weights. So is its last layer,
                if the points have the same names, and its detector, if both are networks. It sets
                the network's size, unless `quality` or `architecture` adds channels or blocks to
                it. With the same points, its mistakes in the `backgrounds` are learned from too.
                The new model keeps its `credits`.
            architecture: a `pdmcore.Architecture`, in place of the quality's.
            whole_image: whether it looks at the whole picture, and not round the last shape. By
                default it does if the points move apart before a fixed camera. Such a model finds
                one object a picture, ignores any box, and needs pictures framed like its labels'.
            stages: how many of a Cascade's fine stages follow the network; 2 is usual. A tracker
                then runs those alone, at a Cascade's speed, and the network only when they are in
                doubt. It suits objects that bend little, and rules out depth and `whole_image`.
        """
        from pdmcore.training import pipeline
        from pdmcore.training.methods.network import NetworkMethod

        if isinstance(options.start, str | os.PathLike):
            options = replace(options, start=load(options.start))
        return cls(pipeline.train(data, NetworkMethod(options)))


FITTERS: dict[str, type[Cascade | ASM | AAM | Network]] = {
    "cascade": Cascade,
    "network": Network,
    "asm": ASM,
    "aam": AAM,
}


def train(data: "Dataset", *, method: str | None = None, **options: Any) -> Model:
    """Trains the fitter that suits the data. `model.training["choice"]` says which, and why.

    A Cascade is trained first. Only if its held-out fits have points far astray is a Network
    trained too, and then the two are compared on the same held-out pictures. Without JAX, the
    Cascade is kept.

    Args:
        method: "cascade", "network", "asm" or "aam", to choose for yourself.
        options: those of that fitter's `train`; with no method, those of `Cascade.train`.
            What only a Network can use chooses that fitter: 3-D labels, `start`, `architecture`,
            `whole_image`, `stages` or `examples`.
    """
    if method is None and _needs_network(data, options):
        method = "network"
    if method is not None:
        check_choice("method", method, FITTERS)
        return FITTERS[method].train(data, **options)
    from pdmcore.training import choice

    given = {name: value for name, value in options.items() if name not in NETWORK_OPTIONS}
    return load(choice.train(data, _record_of(CascadeOptions, given)))


def _needs_network(data: "Dataset", options: Mapping[str, object]) -> bool:
    has_depth = np.shape(getattr(data, "shapes", ()))[-1:] == (3,)
    return has_depth or any(options.get(name) is not None for name in NETWORK_OPTIONS)


def load(source: PathLike | bytes) -> Model:
    """Reads a model from its file or the file's contents, or a ready one such as "ready:face"."""
    if not isinstance(source, bytes | str | os.PathLike):
        raise InputTypeError(f"load() needs a path or bytes, not {type(source).__name__}")
    file = source if isinstance(source, bytes) else _read(ready.file_of(source))
    try:
        contents = Contents(file)
        return FITTERS[contents.kind](contents)
    except FormatError as error:
        raise FormatError(str(error) if file is source else f"{source!s}: {error}") from None


def _read(path: Path) -> bytes:
    try:
        with regular_file(path, _core.MAX_FILE_BYTES, "a model file") as file:
            return file.read_bytes()
    except Error:
        raise
    except FileNotFoundError:
        raise MissingFileError(f"there is no model file {path}") from None
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
