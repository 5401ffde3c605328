"""The three fitters, and loading any of them. Training code is imported only when used."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from pdmcore import _core
from pdmcore.appearance import Appearance
from pdmcore.arguments import check_choice, check_count
from pdmcore.arrays import Array, PathLike
from pdmcore.errors import FileError, FormatError, InputError, MissingFileError
from pdmcore.model import Model
from pdmcore.training_options import Options, SharedOptions

if TYPE_CHECKING:
    from pdmcore.dataset import Dataset

QUALITIES = ("fast", "balanced", "accurate")
DESCRIPTORS = ("auto", "profile", "patch", "both")
TEXTURES = ("auto", "grey", "colour", "gradient")
SEARCHES = ("learned", "appearance")


class Cascade(Model):
    """A shape model driven by learned linear updates on gradient descriptors. The default."""

    kind = "cascade"

    @classmethod
    def train(
        cls, data: "Dataset", *, quality: str = "balanced", **options: Unpack[SharedOptions]
    ) -> "Cascade":
        """Trains on five labelled images or more. The same data and seed give the same model.

        Args:
            quality: "fast", "balanced" or "accurate": how much time a fit may take.

        Options that all three fitters take:
            variance, n_modes, max_error: one of these limits the shape model, as in
                `ShapeModel.train`. By default it has enough modes to cost no accuracy.
            restriction, sigmas: how shape parameters are limited: "soft" (the default), "sigma"
                or "observed", and at how many standard deviations (3).
            reflect: whether fits also try mirrored poses. By default, if the labels mix both.
            detector: whether to train the detector that `find` and the tracker use (True).
            seed: of every random step (0).
            progress: show progress bars on a terminal (False).
        """
        from pdmcore.train import cascade

        check_choice("quality", quality, QUALITIES)
        return cls(_run(cascade.train, data, options, quality))


class ASM(Model):
    """An active shape model: each landmark looks for its place, and the shape model arbitrates."""

    kind = "asm"

    @classmethod
    def train(
        cls,
        data: "Dataset",
        *,
        descriptor: str = "auto",
        profile_length: int = 4,
        colour: bool | None = None,
        levels: int | None = None,
        iterations: int | Sequence[int] | None = None,
        **options: Unpack[SharedOptions],
    ) -> "ASM":
        """Trains on five labelled images or more. `options` are as in `Cascade.train`.

        Args:
            descriptor: "profile" (along contour normals; patches for points on no contour), "patch"
                (2-D gradient descriptors), or "both". "auto" has patches at every level, and adds
                profiles at the finest, where they place edges to a fraction of a pixel.
            profile_length: samples to each side of a landmark.
            colour: whether profiles see colour. By default they do, except under "auto".
            levels: of resolution. By default it follows from the objects' size in pixels.
            iterations: the most at each level: one number, or one for each level from the coarsest.
        """
        from pdmcore.train import asm

        check_choice("descriptor", descriptor, DESCRIPTORS)
        check_count("profile_length", profile_length, 1, 64)
        if isinstance(iterations, Sequence):
            if levels not in (None, len(iterations)):
                raise InputError(
                    f"there are {len(iterations)} iteration counts for {levels} levels"
                )
            levels = len(iterations)
        if levels is not None:
            check_count("levels", levels, 1, 16)
        for count in iterations if isinstance(iterations, Sequence) else [iterations]:
            check_count("iterations", 1 if count is None else count, 1, 100)
        in_colour = descriptor != "auto" if colour is None else colour
        plan = asm.Plan(descriptor, profile_length, in_colour, levels, iterations)
        return cls(_run(asm.train, data, options, plan))


class AAM(Model):
    """An active appearance model: it matches the whole texture, and can draw the object."""

    kind = "aam"

    @classmethod
    def train(
        cls,
        data: "Dataset",
        *,
        texture: str = "auto",
        texture_pixels: int = 5000,
        texture_variance: float = 0.95,
        appearance_variance: float = 0.99,
        search: str = "learned",
        refine: int = 0,
        **options: Unpack[SharedOptions],
    ) -> "AAM":
        """Trains on five labelled images or more. `options` are as in `Cascade.train`.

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
        from pdmcore.train import aam

        check_choice("texture", texture, TEXTURES)
        check_choice("search", search, SEARCHES)
        check_count("texture_pixels", texture_pixels, 100, 200_000)
        check_count("refine", refine, 0, 100)
        for name, share in (("texture", texture_variance), ("appearance", appearance_variance)):
            if not 0 < share <= 1:
                raise InputError(f"{name}_variance must be above 0 and at most 1, not {share}")
        plan = aam.Plan(
            texture, texture_pixels, texture_variance, appearance_variance, search, int(refine)
        )
        return cls(_run(aam.train, data, options, plan))

    @cached_property
    def appearance(self) -> Appearance:
        """The texture model and the combined appearance model."""
        return Appearance(self.shape_model, **self._contents.group("appearance"))

    def render(self, parameters: Any = ()) -> Array:
        """The object for appearance parameters (k,), over black: BGR, uint8, (H, W, 3)."""
        return self.appearance.render(*self.appearance.split(parameters))

    def render_texture(self, parameters: Any = ()) -> Array:
        """The texture for texture parameters (t,), on the mean shape: BGR, uint8, (H, W, 3)."""
        return self.appearance.render((), parameters)


FITTERS: dict[str, type[Cascade | ASM | AAM]] = {"cascade": Cascade, "asm": ASM, "aam": AAM}


def _run(train: Callable[..., bytes], data: "Dataset", options: SharedOptions, plan: Any) -> bytes:
    from threadpoolctl import threadpool_limits

    # Sums depend on how BLAS shares them out, and the model must not depend on the number of cores.
    with threadpool_limits(1, "blas"):
        return train(data, Options.of(options), plan)


def load(source: PathLike | bytes) -> Model:
    """Reads a model from its file, or from the file's contents."""
    file = source if isinstance(source, bytes) else _read(Path(source))
    try:
        # An unknown kind is left for the core to refuse.
        return FITTERS.get(_core.kind_of(file).decode(errors="replace"), Cascade)(file)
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
