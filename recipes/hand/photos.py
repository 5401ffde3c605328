"""Photographs of hands, model-labelled by the teacher."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from defusedxml import ElementTree

from pdmcore._base.arrays import Array
from recipes.teacher import Teacher

_LONGEST_SIDE = 480  # pixels, to which a larger photograph is reduced
_MARGIN = 0.3  # of a close-up's side, added round it so that the teacher finds the hand
_RUNS = 80  # of neighbouring files in each set, which show the same people or the same room
_HELD_OUT_EVERY = 10  # runs


@dataclass(frozen=True, kw_only=True)
class Photo:
    """A BGR photograph in which every hand is labelled."""

    image: Array
    hands: Array  # (hands, joints, 2)
    is_close_up: bool  # on a white wall; the others show a person in a room
    is_held_out: bool


def labelled_photos(sources: Path) -> list[Photo]:
    """Those of both sets in which the teacher finds as many hands as there are."""
    close_ups = (sources / "Sign-Language-Digits-Dataset/Dataset").glob("*/*.JPG")
    rooms = (sources / "HandsDataset/images").glob("*.jpg")
    photos = []
    for is_close_up, found in (True, close_ups), (False, rooms):
        paths = sorted(found, key=lambda path: path.name)
        if not paths:
            raise SystemExit(f"{sources} lacks a set of hands. See docs/ready-hand.md.")
        with Teacher("hand", most_objects=1 if is_close_up else 2) as teacher:
            for index, path in enumerate(paths):
                image = _read(path)
                margin = round(_MARGIN * len(image)) if is_close_up else 0
                shown = cv2.copyMakeBorder(
                    image, margin, margin, margin, margin, cv2.BORDER_REPLICATE
                )
                hands = teacher.label(shown)[..., :2] - margin
                if len(hands) > 0 and len(hands) == (1 if is_close_up else _boxes_in(path)):
                    is_held_out = index * _RUNS // len(paths) % _HELD_OUT_EVERY == 0
                    photos.append(
                        Photo(
                            image=image,
                            hands=hands,
                            is_close_up=is_close_up,
                            is_held_out=is_held_out,
                        )
                    )
    return photos


def _read(path: Path) -> Array:
    image = np.asarray(cv2.imread(str(path)))
    zoom = min(1, _LONGEST_SIDE / max(image.shape))
    return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def _boxes_in(path: Path) -> int:
    """How many hands the set's own labels have boxes for."""
    labels = path.with_suffix(".xml")
    return len(ElementTree.parse(labels).findall("object")) if labels.exists() else 0
