"""The pictures that `pdmcore bench` times models on. They are held in memory, already decoded."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from pdmcore import synthetic
from pdmcore._base.arrays import Array
from pdmcore._base.files import existing
from pdmcore.data.dataset import Dataset
from pdmcore.data.finding import label_files
from pdmcore.errors import Error, InputError
from pdmcore.images import list_images, read_image
from pdmcore.images.listing import is_image
from pdmcore.io.formats import format_of
from pdmcore.model.model import Model
from pdmcore.video import read_frames
from pdmcore.video.frame import DEFAULT_FPS

_MOST_IMAGES = 200  # enough that no call finds its pixels in the processor's cache
_MOST_BYTES = 1e9
_RENDERED_FRAMES = 100
_UNSEEN_SEED = 1000  # past the seeds of the training hands


@dataclass(frozen=True)
class Material:
    """Pictures, with their labels if they have any, and their times if they are a video's."""

    name: str
    images: list[Array]
    labels: Dataset | None = None
    times: list[float] | None = None
    files: list[Path | None] = field(default_factory=list)  # those that were read

    def shapes_for(self, model: Model) -> Array | None:
        """The labels (images, points, 2), in the order of the model's points."""
        if self.labels is None:
            return None
        shapes = self.labels.with_points(model.point_names).shapes
        if shapes.shape[1:] != (model.n_points, 2):
            raise InputError(
                f"the model has {model.n_points} points, but the labels have {shapes.shape[1]}"
            )
        return shapes[: len(self.images)]


def rendered_material() -> Material:
    """A clip of a hand, with exact labels."""
    scenes = list(synthetic.clip(_RENDERED_FRAMES, seed=_UNSEEN_SEED))
    images = [scene.image for scene in scenes]
    labels = Dataset(images, [scene.points for scene in scenes])
    return Material("a rendered clip", images, labels, _even_times(images))


def read_material(source: Path, *, as_video: bool) -> Material:
    """The first pictures of a video, a labelled set or a folder; or one picture."""
    labels, files = None, list[Path | None]()
    if _has_labels(existing(source)):
        labels = Dataset.load(source).without_depth()
        files += [*labels.image_paths, *labels.sources]
        images = _held(map(labels.image, range(len(labels))))
    elif source.is_dir():
        paths = list_images(source)
        files += paths
        images = _held(map(read_image, paths))
    elif is_image(source) and not as_video:
        images = [read_image(source)]
    else:
        return _read_video(source)
    if not images:
        raise InputError(f"{source} has no images")
    return Material(str(source), images, labels, _even_times(images) if as_video else None, files)


def _has_labels(source: Path) -> bool:
    if not source.is_dir():
        return format_of(source) is not None
    with suppress(Error):
        label_files(source)
        return True
    return False


def _read_video(source: Path) -> Material:
    times: list[float] = []

    def images() -> Iterable[Array]:
        for frame in frames:
            times.append(frame.time)
            yield frame.image

    with read_frames(source) as frames:
        return Material(str(source), _held(images()), times=times)


def _held(images: Iterable[Array]) -> list[Array]:
    """As many images as the limits allow."""
    held, size = [], 0
    for image in islice(images, _MOST_IMAGES):
        held.append(image)
        size += image.nbytes
        if size > _MOST_BYTES:
            break
    return held


def _even_times(images: list[Array]) -> list[float]:
    return [index / DEFAULT_FPS for index in range(len(images))]
