"""Everything that the face model learns from."""

from functools import cache, partial
from pathlib import Path

import numpy as np

import pdmcore
from recipes import sources
from recipes.backgrounds import backgrounds
from recipes.checkpoints import kept
from recipes.face import ict
from recipes.face.photos import Photo, label_photos, photo_paths, without_copies
from recipes.face.pose_model import pose_model
from recipes.face.samples import SampleMaker
from recipes.face.template import Template
from recipes.grids import grids
from recipes.workspace import Workspace, dataset_of

_FURTHER_FAIRFACE = 7000  # photographs, beyond the samples of it that `photo_paths` lists
# The pictures of hands also show desks, keyboards and rooms.
_BACKGROUNDS = {
    sources.PANORAMAS: 2000,
    sources.CLOTHES: 2000,
    sources.GROCERIES: 2000,
    sources.COUNTING_IN_ROOMS: 600,
    sources.LETTERS_IN_ROOMS: 600,
    sources.PINCHES: 500,
    sources.DIGITS: 200,
}
_GRIDS = 1500
_LOTS = 16
_LOT_SIZE = 1000

SOURCES = (
    sources.PORTRAITS,
    *sources.FAIRFACE_SAMPLES,
    sources.FAIRFACE,
    sources.HEAD_MESH,
    *_BACKGROUNDS,
)


def gather(space: Workspace) -> tuple[pdmcore.Dataset, list[Path]]:
    """Faces with their `yaw`, `pitch` and `roll`; and pictures with no face.

    It also leaves head.npy, the shape model of `head_pose`, in the workspace's folder.
    """
    for source in SOURCES:
        source.paths(space.sources)  # A missing one is named before any long work.
    behind = backgrounds(space, "face", _BACKGROUNDS)

    @cache
    def maker() -> SampleMaker:
        photos = kept(space.folder / "photos.pickle", lambda: _photos(space))
        head = ict.read_head(space.sources, ict.landmark_vertices(space.sources))
        template = Template(photos, head)
        np.save(space.folder / "head.npy", pose_model(photos, template, head))
        return SampleMaker(photos, template, head, behind)

    faces = []
    for number in range(_LOTS):
        faces += space.lot(f"faces/{number}", lambda rng: maker().draw(space.count(_LOT_SIZE), rng))
    drawn = space.lot("backgrounds/grids", partial(grids, space.count(_GRIDS)))
    return dataset_of(faces, pdmcore.load("ready:face")), behind + [path for path, _ in drawn]


def _photos(space: Workspace) -> list[Photo]:
    print("Labelling the photographs", flush=True)
    paths = photo_paths(space.sources)[:: round(1 / space.share)]
    paths += sources.FAIRFACE.paths(space.sources, space.count(_FURTHER_FAIRFACE))
    held_out = label_photos(photo_paths(space.sources, held_out=True))
    return without_copies(label_photos(paths), held_out)
