"""Everything that the networks learn from and are measured on, made once and kept."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pdmcore.shape.model import ShapeModel
from recipes.checkpoints import kept
from recipes.hand.examples import (
    HandMaker,
    hand_maker,
    photographed_sources,
    shape_model,
    source_of,
)
from recipes.hand.photos import Photo, labelled_photos
from recipes.hand.renders import labels_of, rendered_hands, teacher_offsets
from recipes.hand.scenery import scenery

_HELD_OUT_RENDERS = 1500
_SCENERY = 4000
_HELD_OUT_SCENERY = 500


@dataclass(frozen=True, kw_only=True)
class Pile:
    """Renders and photographs, with what draws examples of each."""

    rendered: HandMaker
    photographed: HandMaker
    photos: list[Photo]


@dataclass(frozen=True, kw_only=True)
class Material:
    """No network learns from the pile that is held out."""

    shape: ShapeModel
    training: Pile
    held_out: Pile


def gather(sources: Path, work: Path) -> Material:
    """Renders hands, has the teacher label the photographs, and cuts their hands out."""
    renders = rendered_hands(sources, work)
    offsets = kept(work / "offsets.pickle", lambda: teacher_offsets(renders))
    labels = np.array([labels_of(render, offsets) for render in renders])
    photos = kept(work / "photos.pickle", lambda: labelled_photos(sources))
    photographed = np.concatenate([photo.hands for photo in photos if not photo.is_held_out])
    shape = kept(work / "shape.pickle", lambda: shape_model(labels[::-1], photographed))
    drawn = [
        source_of(render.image, joints, shape)
        for render, joints in zip(renders, labels, strict=True)
    ]

    def pile(name: str, is_held_out: bool) -> Pile:
        own = [photo for photo in photos if photo.is_held_out == is_held_out]
        cutouts = kept(work / f"{name}_cutouts.pickle", lambda: photographed_sources(own, shape))
        count = _HELD_OUT_SCENERY if is_held_out else _SCENERY
        behind = kept(
            work / f"{name}_scenery.pickle", lambda: scenery(sources, own, count, is_held_out)
        )
        rendered = drawn[:_HELD_OUT_RENDERS] if is_held_out else drawn[_HELD_OUT_RENDERS:]
        return Pile(
            rendered=hand_maker(rendered, behind, is_rendered=True),
            photographed=hand_maker(cutouts, behind, is_rendered=False),
            photos=own,
        )

    return Material(shape=shape, training=pile("training", False), held_out=pile("held_out", True))
