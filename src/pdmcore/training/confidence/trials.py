"""Single searches on objects whose truth is known. The judge learns from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.training.confidence.mining import MinedFits, joined, kept_descriptors
from pdmcore.training.confidence.scenes import SceneKind, Scenes, examples_and_models
from pdmcore.training.folds import FINAL
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex, as_pairs

_SCENES = {
    SceneKind.PLAIN: 320,
    SceneKind.OCCLUDED: 380,
    SceneKind.SPOTTED: 100,
    SceneKind.DISPLACED: 340,
    SceneKind.ASTRAY: 160,
}
_FITS_PER_SCENE = 3


@dataclass(frozen=True, kw_only=True)
class JudgedFits:
    """One row for each fit."""

    kinds: Array  # (fits,) of SceneKind
    tested: Array  # (fits,) whether the model has not seen the photo
    cues: Array  # (fits, cues, points)
    errors: Array  # (fits, points) as shares of the object's longer side; NaN with no label
    sizes: Array  # (fits,) that side, in the fit's own model units
    visible: Array  # (fits, points) whether the true point is in view


def run_searches(
    session: Session, search: TrainedSearch, observers: Sequence[_core.Observer]
) -> tuple[JudgedFits, MinedFits]:
    """What the judge reads of every fit, and what presence reads of each scene's first."""
    rng = session.generator("judge")
    counts = {
        kind: session.for_dataset_size(session.fit_count_factor * count)
        for kind, count in _SCENES.items()
    }
    chosen, models = examples_and_models(session, sum(counts.values()), rng)
    scenes = Scenes(session, search, counts, chosen, each=_FITS_PER_SCENE, rng=rng)
    n_points, kept = session.basis.n_points, kept_descriptors(session)

    def run(number: int, rng: np.random.Generator) -> tuple[JudgedFits, MinedFits]:
        scene, fold = scenes.draw(number, rng), scenes.folds[number]
        seen = observers[models[number]].from_starts(scene.rendering.image, as_pairs(scene.starts))
        errors = scene.errors(as_complex(seen["points"].reshape(-1, n_points, 2)))
        judged = JudgedFits(
            kinds=np.full(len(errors), scenes.kinds[number]),
            tested=np.full(len(errors), models[number] != FINAL),
            cues=seen["point_cues"].reshape(len(errors), -1, n_points),
            errors=errors,
            sizes=scene.size / abs(as_complex(seen["poses"])),
            visible=np.tile(scene.visible, (len(errors), 1)),
        )
        return judged, MinedFits.of(
            seen, kept, scenes.kinds[number], fold, np.nanmean(errors[:1], 1)
        )

    results = session.workers.map_random(run, len(scenes), rng, "calibrating")
    judged, mined = zip(*results, strict=True)
    return joined(judged), joined(mined)
