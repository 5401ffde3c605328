"""Learning what is not a face, from real pictures of other things."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.whole import ModelParts
from pdmcore.training.folds import FOLDS
from pdmcore.training.parts.mining import MinedFits, Scene, mine_fits
from pdmcore.training.parts.search import TrainedSearch
from pdmcore.training.parts.session import Session
from recipes.face.exposure import exposed
from recipes.face.photos import SIDE, Photo
from recipes.face.samples import grey_views

_VIEWS = 1200  # of the panoramas
_CANDIDATES = 10  # fitted in each picture
_SMALLEST = 28  # pixels across a candidate


def faceless_pictures(
    photos: list[Photo], panoramas: list[Array], rng: np.random.Generator
) -> list[Array]:
    """Rooms and streets; and people upside down or on their sides, for hair, skin and clothes."""
    people = [np.rot90(p.grey, int(rng.integers(1, 4))) for p in photos if not p.is_studio]
    views = grey_views(panoramas, _VIEWS, SIDE, rng)
    return [exposed(picture.astype(np.float32), rng) for picture in (*people, *views)]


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
