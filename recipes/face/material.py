"""Everything that the face model learns from."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

import pdmcore
from recipes import sources
from recipes.arrays import Array
from recipes.backgrounds import backgrounds, poor_backgrounds
from recipes.checkpoints import kept
from recipes.face import ict
from recipes.face.photos import Photo, label_photos, photo_paths, without_copies
from recipes.face.pose_model import pose_model
from recipes.face.samples import SampleMaker
from recipes.face.template import Template
from recipes.grids import grids
from recipes.hand.renders import renderer
from recipes.things import things
from recipes.workspace import Picture, Workspace, dataset_of

_FURTHER_FAIRFACE = 20_000  # photographs, beyond the samples of it that `photo_paths` lists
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
_THINGS = 1500
_POOR_BACKGROUNDS = 3000
_HANDS = 800
_LOTS = 36
_LOT_SIZE = 1000

SOURCES = (
    sources.PORTRAITS,
    *sources.FAIRFACE_SAMPLES,
    sources.FAIRFACE,
    sources.HEAD_MESH,
    sources.HAND_MESH,
    *_BACKGROUNDS,
)


def gather(space: Workspace, seed: int = 0) -> tuple[pdmcore.Dataset, list[Path]]:
    """Faces with their `yaw`, `pitch` and `roll`; and pictures with no face.

    Each `seed` has samples, things and poor backgrounds of its own.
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
        hands = kept(space.folder / "hands.pickle", lambda: _hands(space))
        return SampleMaker(photos, template, head, behind, hands)

    def draw(rng: np.random.Generator) -> Iterator[Picture]:
        return maker().draw(space.count(_LOT_SIZE), rng)

    faces = []
    for number in range(_LOTS):
        faces += space.lot(f"faces/{seed}-{number}", draw)
    lot = space.lot("backgrounds/grids", partial(grids, space.count(_GRIDS)))
    lot += space.lot(f"things/{seed}", partial(things, behind, space.count(_THINGS)))
    poor = partial(poor_backgrounds, behind, space.count(_POOR_BACKGROUNDS))
    lot += space.lot(f"poor backgrounds/{seed}", poor)
    empty = behind + [path for path, _ in lot]
    return dataset_of(faces, pdmcore.load("ready:face")), empty


def _hands(space: Workspace) -> list[Array]:
    rng = np.random.default_rng(0)
    return [renderer(space.sources).render(rng).image for _ in range(space.count(_HANDS))]


def _photos(space: Workspace) -> list[Photo]:
    print("Labelling the photographs", flush=True)
    paths = photo_paths(space.sources)[:: round(1 / space.share)]
    paths += sources.FAIRFACE.paths(space.sources, space.count(_FURTHER_FAIRFACE))
    held_out = label_photos(photo_paths(space.sources, held_out=True))
    return without_copies(label_photos(paths), held_out)
