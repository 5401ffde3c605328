"""What the benchmarks work on: the real pictures in PDMCORE_DATA, or else rendered ones."""

from functools import cache, lru_cache
from itertools import islice

import cv2
import numpy as np
from matplotlib.cbook import get_sample_data

import pdmcore
from pdmcore import synthetic
from pdmcore.images import read_image
from pdmcore.video import VideoWriter, read_frames
from support import models
from support.scenes import moved, pictures_of
from support.systems import model_of
from support.trials import DATA, Trials

IS_REAL = DATA.is_dir()
SETS = ("hands", "lfpw") if IS_REAL else ("rendered",)
KINDS = ("face", "hand")
SIZES = {"640x480": (640, 480), "1080p": (1920, 1080)}
PHOTOS = 40
FRAMES = 300 if IS_REAL else 30

_PHOTO_SETS = {"face": "imm_faces", "hand": "hands"}
_VIDEOS = {"face": "face_video/cap13_edit2.mp4", "hand": "clips/hand_palm.mp4"}
_PORTRAIT_FACE = np.array([[180, 150], [350, 330]])  # corners, in Matplotlib's sample picture
_SWAY = 12  # pixels

trials_of = cache(Trials)


@cache
def model_for(name, fitter="cascade"):
    """A fitter's default model of a set's first fold."""
    if name == "rendered" or fitter == "network":
        return models.load(fitter)
    return model_of(trials_of(name).folds[0].train, fitter)


def boxed(name):
    """The image, a start box and the labels of each picture that `model_for` has not seen."""
    fold = trials_of(name).folds[0]
    return [
        (image, tuple(box), labels)
        for boxes in fold.boxes.swapaxes(0, 1).tolist()
        for (image, labels), box in zip(pictures_of(fold.test), boxes, strict=True)
    ]


def framed(image, points, size, zoom=None):
    """The picture and its points in the middle of a frame. By default it fills the height."""
    zoom = zoom or size[1] / image.shape[0]
    shift = np.divide(size, 2) - points.mean(axis=0)
    return moved(image, points, shift, zoom=zoom, size=size)


@lru_cache(maxsize=1)
def photos(kind, size="640x480"):
    """Pictures of one face or hand, each with points that span it."""
    if IS_REAL:
        folds = trials_of(_PHOTO_SETS[kind]).folds
        pictures = [one for fold in folds for one in pictures_of(fold.test)][:PHOTOS]
    elif kind == "hand":
        pictures = pictures_of(synthetic.hands(8, seed=1000))
    else:
        portrait = read_image(get_sample_data("grace_hopper.jpg", asfileobj=False))
        pictures = [moved(portrait, _PORTRAIT_FACE, degrees=turn) for turn in range(-8, 8, 2)]
    return [framed(*picture, SIZES[size]) for picture in pictures]


def is_on(results, points):
    """Whether the best fit or track lies within the points' box."""
    if not results:
        return False
    centre = results[0].points.mean(axis=0)
    return bool(((points.min(axis=0) < centre) & (centre < points.max(axis=0))).all())


def video(kind, folder):
    """The path of a video that shows one face or hand throughout."""
    if IS_REAL:
        return DATA / _VIDEOS[kind]
    image, points = photos(kind)[0]
    with VideoWriter(folder / f"{kind}.mp4") as writer:
        for turn in np.linspace(0, 2 * np.pi, FRAMES, endpoint=False):
            writer.write(moved(image, points, _SWAY * np.array([np.cos(turn), np.sin(turn)]))[0])
    return folder / f"{kind}.mp4"


def frames(kind, folder):
    """The first frames of that video."""
    with read_frames(video(kind, folder)) as source:
        return [frame.image for frame in islice(source, FRAMES)]


def write_numbered(images, folder):
    """Writes image files, and gives the pattern by which OpenCV reads them as a video."""
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number:03}.bmp"), image)
    return folder / "%03d.bmp"


def ready(kind):
    return pdmcore.load(f"ready:{kind}")
