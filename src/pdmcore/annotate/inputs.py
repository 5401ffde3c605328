"""Sorting the command's inputs into photos, videos, and the labels and tracks that they have."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from pdmcore._base.files import existing
from pdmcore._base.warnings import warn
from pdmcore.annotate.export import LABELS
from pdmcore.annotate.store import DATABASE
from pdmcore.data.dataset import Dataset
from pdmcore.data.finding import label_files
from pdmcore.errors import Error, InputError
from pdmcore.images import list_files, list_images
from pdmcore.images.listing import is_image, natural_key
from pdmcore.images.reading import ImageFile
from pdmcore.io.formats import SUFFIXES, detect, format_of
from pdmcore.io.pictures import VideoFrame
from pdmcore.io.records import ReadOptions
from pdmcore.tracks.reading import predicted_tracks
from pdmcore.tracks.table import Tracks
from pdmcore.video import read_frames

Load = Callable[[Path], Dataset]

_VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".mts", ".m2ts"),
    *(".ts", ".flv", ".ogv", ".3gp", ".h264", ".mjpeg"),
)
_LOAD_ALL = partial(Dataset.load, predictions=True)


@dataclass
class Inputs:
    photos: list[Path] = field(default_factory=list)
    videos: list[Path] = field(default_factory=list)
    labels: list[Dataset] = field(default_factory=list)
    tracks: dict[Path, Tracks] = field(default_factory=dict)  # by the file of predictions
    levels: Sequence[float] | None = None  # of deep pictures


def gather(paths: Iterable[Path], output: Path, load: Load = _LOAD_ALL) -> Inputs:
    """Reads no pixels, and writes nothing. The pictures of any labels are among the others."""
    _check_output(output)
    inputs = Inputs()
    for path in map(existing, paths):
        if path.is_dir():
            _add_folder(inputs, path, output, load)
        elif format_of(path):
            if not _is_own(path, output):
                _add_labels(inputs, path, load)
        else:
            (inputs.photos if is_image(path) and not _has_pages(path) else inputs.videos).append(
                path
            )
    for path, tracks in list(inputs.tracks.items()):
        tracks.video = tracks.video or _video_for(path, inputs.videos)
        inputs.videos.append(tracks.video)
    for data in inputs.labels:
        inputs.photos += filter(None, data.image_paths)
        pictures = data.as_labels().pictures
        inputs.videos += {one.path for one in pictures if isinstance(one, VideoFrame)}
    has_pictures = any(any(map(data.has_image, range(len(data)))) for data in inputs.labels)
    if not inputs.photos and not inputs.videos and not has_pictures:
        raise InputError("there are no pictures to label: name folders of them, or videos")
    return inputs


def _check_output(output: Path) -> None:
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file: the output is a folder, such as labels/")
    is_new = output.is_dir() and not (output / DATABASE).exists()
    if is_new and (_has_label_files(output) or (output / LABELS).exists()):
        raise InputError(
            f"{output} holds other labels, which are never changed: give it as an input, "
            "and choose a new folder for the output"
        )


def _add_folder(inputs: Inputs, folder: Path, output: Path, load: Load) -> None:
    """Its pictures, stacks, videos and labels, and those of the folders within it."""
    for path in list_images(folder):
        (inputs.videos if _has_pages(path) else inputs.photos).append(path)
    for path in list_files(folder, _VIDEO_SUFFIXES):
        try:
            with read_frames(path.absolute()):
                inputs.videos.append(path)
        except Error as error:
            warn(f"{error}; it is left out")
    _add_labels_in(inputs, folder, output, load)
    if folder.resolve() == output.resolve():
        return  # Its folders hold what was made of the inputs.
    for inner in sorted(folder.glob("[!.]*/"), key=natural_key):
        if inner.is_symlink():
            warn(f"{inner} is a link, and is left out: name it as an input to label its pictures")
        elif inner.is_dir() and inner.resolve() != output.resolve():
            _add_folder(inputs, inner, output, load)


def _add_labels_in(inputs: Inputs, folder: Path, output: Path, load: Load) -> None:
    found: list[Path] = []
    with suppress(InputError):
        _, found = label_files(folder)
    read = {*inputs.tracks, *(source for data in inputs.labels for source in data.sources)}
    is_known = any(_is_own(file, output) or file in read for file in found)
    if is_known or not (found or _has_label_files(folder)):
        return
    try:
        with warnings.catch_warnings():
            # The pictures that have no labels yet are the very ones that the user came for.
            warnings.filterwarnings("ignore", "left out, as they have no la")
            if predicted := _add_labels(inputs, folder, load):
                # Nothing says that they are of a video that lies here, or are to be checked.
                del inputs.tracks[predicted]
                warn(f"{predicted} holds tracks: to proofread them, name it as an input")
    except Error as error:
        warn(f"the labels in {folder} are not used: {error}")


def _add_labels(inputs: Inputs, path: Path, load: Load) -> Path | None:
    """Predictions for a video's frames are tracks, whose file it gives. The rest are labels."""
    tracks, source, has_labels = predicted_tracks(Tracks, path)
    if tracks is None:
        inputs.labels.append(load(path))
        return None
    inputs.tracks[source] = tracks
    if has_labels:
        data = load(path)
        inputs.labels.append(data.subset(np.isnan(data.confidences or np.full(len(data), np.nan))))
    return source


def _video_for(predictions: Path, videos: list[Path]) -> Path:
    """The only video, or else the one whose name begins that of the predictions."""
    named = [video for video in videos if predictions.name.startswith(video.stem)]
    if named or len(set(videos)) == 1:
        return max(named or videos, key=lambda video: len(video.stem))
    raise InputError(
        f"{predictions} holds tracks, and their video was not found: give it as an input too, "
        "as the only video or under a name with which that of the tracks begins"
    )


def _has_label_files(folder: Path) -> bool:
    return any(detect(file, ReadOptions()) for file in list_files(folder, SUFFIXES))


def _is_own(file: Path, output: Path) -> bool:
    return file.resolve() == (output / LABELS).resolve()


def _has_pages(path: Path) -> bool:
    # A picture that cannot be read is named when it is opened.
    with suppress(Error), ImageFile(path) as file:
        return file.count_pages() > 1
    return False
