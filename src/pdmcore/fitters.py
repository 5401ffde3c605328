"""The four fitters, choosing among them, and loading any. Training code loads only when used."""

import inspect
import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from numpy.typing import ArrayLike

from pdmcore import _core, ready
from pdmcore._base.arrays import Array, PathLike
from pdmcore._base.checks import check_choice
from pdmcore.errors import DependencyError, FileError, FormatError, InputTypeError, MissingFileError
from pdmcore.model.appearance import Appearance
from pdmcore.model.file import Contents, Exact, encode
from pdmcore.model.model import Model
from pdmcore.training.network.libraries import require_jax
from pdmcore.training.options import AamOptions, AsmOptions, CascadeOptions, NetworkOptions, Options

if TYPE_CHECKING:
    from pdmcore.data.dataset import Dataset

_Fields = ParamSpec("_Fields")
_Options = TypeVar("_Options", bound=Options)
_Model = TypeVar("_Model", bound=Model)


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
            if unknown := sorted(options.keys() - keywords.keys()):
                raise InputTypeError(f"train() has no option {unknown[0]!r}")
            return method(cls, data, record(*others, **options))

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

        Args:
            quality: "fast", "balanced" or "accurate": how much time a fit may take.

        Options that all the fitters take:
            variance, n_modes, max_error: one of these limits the shape model, as in
                `ShapeModel.train`. By default it has enough modes to cost no accuracy.
            restriction, sigmas: how shape parameters are limited: "soft" (the default), "sigma"
                or "observed", and at how many standard deviations (3).
            reflect: whether fits also try mirrored poses. By default, if the labels mix both.
            tolerance: a fit is right only if no visible point is further off than this share of
                the object's longer side (0.15).
            detector: whether to train the detector that `find` and the tracker use (True).
            seed: of every random step (0).
            threads: how many share the work; by default one for each core. The model is the same.
            progress: True shows bars on a terminal. A function is called now and then with the
                name of the phase and the share of the whole training that is done.
            cancel: a `threading.Event`. Once it is set, training raises `CancelledError`.
        """
        from pdmcore.training.recipes import assembly, cascade

        return cls(assembly.train(data, cascade.CascadeRecipe(options)))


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
                profiles at the finest, where they place edges to a fraction of a pixel.
            profile_length: samples to each side of a landmark.
            colour: whether profiles see colour. By default they do, except under "auto".
            levels: of resolution. By default it follows from the objects' size in pixels.
            iterations: the most at each level: one number, or one for each level from the coarsest.
        """
        from pdmcore.training.recipes import asm, assembly

        return cls(assembly.train(data, asm.AsmRecipe(options)))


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
            texture_variance, appearance_variance: the share of the variance that the texture model
                and the combined model keep. `variance` is that of the shape model.
            search: "learned" is a chain of updates to pose and shape, each from a coarser texture;
                "appearance" is Cootes's search over the combined parameters.
            refine: how many Gauss-Newton iterations finish the search.
        """
        from pdmcore.training.recipes import aam, assembly

        return cls(assembly.train(data, aam.AamRecipe(options)))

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

        Args:
            quality: "fast", "balanced" or "accurate": the network's size, and how long it learns.
                By default that of `start`, or else "balanced".
            start: another Network to begin from, whatever its points: a model, its file, or a
                ready model's name.
            whole_image: whether it looks at the whole picture, and not round the last shape. By
                default it does if the points move apart before a fixed camera.
        """
        require_jax()
        from pdmcore.training.recipes import network

        if isinstance(options.start, str | os.PathLike):
            options = replace(options, start=load(options.start))
        return cls(network.train(data, options))


FITTERS: dict[str, type[Cascade | ASM | AAM | Network]] = {
    "cascade": Cascade,
    "network": Network,
    "asm": ASM,
    "aam": AAM,
}


def train(data: "Dataset", *, method: str | None = None, **options: Any) -> Model:
    """Trains the fitter that suits the data. `model.training["choice"]` says which, and why.

    A Cascade is trained first. Only if its held-out fits leave doubt is a Network trained too, and
    then the better of the two on the same held-out pictures is kept. Without JAX, the Cascade is.

    Args:
        method: "cascade", "network", "asm" or "aam", to choose for yourself.
        options: those of that fitter's `train`; with no method, those of `Cascade.train`.
            Only a Network has a `start`, so to give one chooses that fitter.
    """
    if method is None and options.get("start") is not None:
        method = "network"
    if method is not None:
        check_choice("method", method, FITTERS)
        return FITTERS[method].train(data, **options)
    from pdmcore.training.recipes import choice

    cascade = Cascade.train(data, **options)
    if choice.cascade_suffices(cascade.training):
        return _with_reason(cascade, choice.why_cascade_suffices(cascade.training))
    try:
        network = Network.train(data, **options)
    except DependencyError as error:
        return _with_reason(cascade, choice.why_no_network(cascade.training, error))
    network_wins, reason = choice.compare(cascade.training, network.training)
    return _with_reason(network if network_wins else cascade, reason)


def _with_reason(model: Model, reason: str) -> Model:
    contents = model._contents
    about = contents.about | {"training": model.training | {"choice": reason}}
    tensors = {name: Exact(array) for name, array in contents.group().items()}
    return type(model)(encode(tensors, model.kind, about))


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
        if path.stat().st_size > _core.MAX_FILE_BYTES:
            raise FormatError(
                f"{path}: this is larger than any model file, which has 1 GiB at most"
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise MissingFileError(f"there is no model file {path}") from None
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
