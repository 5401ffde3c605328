"""Learning what is not a face, from real pictures of other things."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Judge
from pdmcore.model.parts.detector import TemplateDetector
from pdmcore.model.parts.steps import RegressionStep
from pdmcore.model.parts.whole import ModelParts
from pdmcore.training.examples.backgrounds import random_background, random_lines
from pdmcore.training.examples.crops import Thumbnail
from pdmcore.training.folds import FINAL, FOLDS
from pdmcore.training.detectors.template import train_detectors
from pdmcore.training.steps.mining import MinedFits, Scene, mine_fits
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex
from recipes.face.exposure import exposed
from recipes.face.photos import SIDE, Photo
from recipes.face.samples import Sample, grey_views

_VIEWS = 1500  # of the panoramas
_MADE_UP = 1500  # pictures of clutter and lines
_UPSIDE_DOWN = 600  # samples
_HANDS = "Sign-Language-Digits-Dataset/Dataset/*/*.JPG"
_HANDS_EVERY = 2  # pictures; the rest are for validation
_HAND_SIDE = 160  # pixels
_CANDIDATES = 10  # fitted in each picture
_SMALLEST = 28  # pixels across a candidate
_MINING_ROUNDS = 2  # for the detector, each on its own share of the pictures
_WINDOWS = 4  # taken from each picture


def faceless_pictures(
    sources: Path,
    photos: list[Photo],
    samples: list[Sample],
    panoramas: list[Array],
    rng: np.random.Generator,
) -> list[Array]:
    """Rooms, streets, hands and clutter; and overturned people, for hair, skin and clothes."""
    hands = sorted(sources.glob(_HANDS))[1::_HANDS_EVERY]
    if not hands:
        raise SystemExit(f"There is no {sources / _HANDS}. See docs/ready-face.md.")
    pictures = [
        *(np.rot90(photo.grey, int(rng.integers(1, 4))) for photo in photos if not photo.is_studio),
        *(np.rot90(_read_hand(path), int(rng.integers(4))) for path in hands),
        *grey_views(panoramas, _VIEWS, SIDE, rng),
    ]
    pictures = [exposed(picture.astype(np.float32), rng) for picture in pictures]
    pictures += [sample.image[::-1] for sample in samples[:_UPSIDE_DOWN]]
    thumbnails = [Thumbnail(sample.image, as_complex(sample.points[None])) for sample in samples]
    for number in range(_MADE_UP):
        pictures.append((random_background if number % 3 else random_lines)(thumbnails, rng))
    return [pictures[index] for index in rng.permutation(len(pictures))]


def _read_hand(path: Path) -> Array:
    image = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    return cv2.resize(image, (_HAND_SIDE, _HAND_SIDE), interpolation=cv2.INTER_CUBIC)


def train_hardened_detectors(
    session: Session, search: TrainedSearch, judge: Judge, faceless: list[Array]
) -> list[TemplateDetector]:
    """Each model's detector, trained again on the windows that it scored highest in error."""
    detectors = train_detectors(session)
    mistakes: list[Array] = []
    for number in range(_MINING_ROUNDS):
        parts = search.parts(session, FINAL, judge, detectors[FINAL])
        # With a step that moves nothing, a fit stays where the detector put it.
        first = cast(RegressionStep, parts.steps[0])
        idle = replace(first, update=np.zeros_like(first.update))
        miner = _core.Miner(search.load(replace(parts, steps=(idle,), tracking_step=0)))
        sampler = session.basis.sampler(detector=detectors[FINAL])
        for picture in faceless[number::_MINING_ROUNDS]:
            points, _, _ = miner.from_candidates(picture, _WINDOWS, _SMALLEST)
            mistakes.append(sampler.windows(picture, session.basis.states(as_complex(points))))
        detectors = train_detectors(session, mistakes)
    return detectors


def mine(
    session: Session, search: TrainedSearch, models: Sequence[ModelParts], faceless: list[Array]
) -> MinedFits:
    """The fits that every training mines, and those that the search makes in these pictures."""
    fold_models = [search.load(parts) for parts in models[:FOLDS]]
    all_values = np.arange(session.basis.n_points * _core.DESCRIPTOR_SIZE)
    usual = mine_fits(session, search, fold_models, all_values, session.generator("presence"))
    miners = [_core.Miner(model) for model in fold_models]

    def mistakes(number: int) -> MinedFits:
        fold = number % FOLDS
        _, values, cues = miners[fold].from_candidates(faceless[number], _CANDIDATES, _SMALLEST)
        return MinedFits(
            scenes=np.full(len(values), Scene.EMPTY),
            folds=np.full(len(values), fold),
            descriptors=values,
            cues=cues,
            errors=np.full(len(values), np.inf),
        )

    mined = [usual, *session.workers.map(mistakes, range(len(faceless)))]
    names = [field.name for field in fields(MinedFits)]
    return MinedFits(**{n: np.concatenate([getattr(fits, n) for fits in mined]) for n in names})
