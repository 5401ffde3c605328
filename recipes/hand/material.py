"""Everything that the hand model learns from."""

from functools import partial
from pathlib import Path

import pdmcore
from recipes import sources
from recipes.backgrounds import backgrounds, surroundings
from recipes.cameras import poor_copies
from recipes.hand.photos import labelled_photos
from recipes.hand.renders import rendered_hands
from recipes.mistakes import checked_mistakes, mistakes
from recipes.things import things
from recipes.workspace import Workspace, dataset_of

# How many photographs of each source the teacher is shown. A source of bursts gives about a
# quarter of its frames, since neighbours are nearly the same.
_PHOTOS = {
    sources.DIGITS: 2062,
    sources.ROOMS: 1557,
    sources.PINCHES: 1000,
    sources.BISINDO: 520,
    sources.JANKEN: 167,
    sources.STANDING: 1200,
    sources.HAZY_LETTERS: 600,
    sources.BRIGHT_LETTERS: 800,
    sources.COUNTING: 400,
    sources.LETTERS_BEFORE_FACE: 800,
    sources.SIGNS_ON_BODY: 134,
    sources.LETTERS_IN_ROOMS: 1728,
    sources.COUNTING_IN_ROOMS: 785,
    sources.STUDIO_SIGNS: 115,
    sources.MANY_SIGNS: 1600,
    sources.BACKLIT_SIGNS: 400,
}
# Faces and ears are what a hand's detector most often mistakes for one.
_BACKGROUNDS = {
    sources.PANORAMAS: 1100,
    sources.CLOTHES: 1000,
    sources.PRODUCE: 500,
    sources.PORTRAITS: 500,
    sources.FAIRFACE: 900,
}
_ROOMS = 150  # of each source of photographs, whose surroundings become backgrounds
_SEARCHED_FACES = 40_000  # in which an earlier model may take an ear for a hand
_THINGS = 5000
_POOR_COPIES = 4000
_RENDERED_LOTS = 14
_LOT_SIZE = 2000

SOURCES = (sources.HAND_MESH, *_PHOTOS, *_BACKGROUNDS)


def gather(
    space: Workspace, seed: int = 0, earlier: pdmcore.Model | None = None
) -> tuple[pdmcore.Dataset, list[Path]]:
    """Photographs and renders, with depth and `right_hand`; and pictures with no hand.

    Each `seed` has renders, things and poor copies of its own.
    What an `earlier` model mistakes for a hand joins the pictures with no hand.
    """
    for source in SOURCES:
        source.paths(space.sources)  # A missing one is named before any long work.
    behind = backgrounds(space, "hand", _BACKGROUNDS)
    photos = []
    for source, count in _PHOTOS.items():
        name, paths = source.name, source.paths(space.sources, space.count(count))
        lot = space.lot(f"photos/{name}", partial(labelled_photos, paths, name))
        rooms = space.lot(f"rooms/{name}", partial(surroundings, lot, space.count(_ROOMS)))
        photos += lot
        behind += [path for path, _ in rooms]
    copy = partial(poor_copies, photos, space.count(_POOR_COPIES))
    hands = photos + space.lot(f"poor copies/{seed}", copy)
    render = partial(rendered_hands, space, behind, space.count(_LOT_SIZE))
    for number in range(_RENDERED_LOTS):
        hands += space.lot(f"renders/{seed}-{number}", render)
    lot = space.lot(f"things/{seed}", partial(things, behind, space.count(_THINGS)))
    empty = behind + [path for path, _ in lot]
    if earlier is not None:
        faces = sources.FAIRFACE.paths(space.sources, space.count(_SEARCHED_FACES))
        # So many faces take long to search, so every seed shares what the first run finds.
        lot = space.lot("mistakes/faces", lambda _: checked_mistakes(earlier, "hand", faces))
        lot += space.lot(f"mistakes/{seed}", lambda _: mistakes(earlier, empty))
        empty += [path for path, _ in lot]
    return dataset_of(hands, pdmcore.load("ready:hand")), empty
