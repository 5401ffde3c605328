"""The course of a training: from a recipe and a Dataset to a model file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.label_checks import warn_of_findings
from pdmcore.model.file import encode
from pdmcore.model.parts.whole import ModelParts
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.folds import FINAL, FOLDS, MODELS
from pdmcore.training.parts.places import usual_places
from pdmcore.training.parts.prior import with_prior
from pdmcore.training.parts.search import TrainedSearch
from pdmcore.training.parts.session import Session
from pdmcore.training.recipes.held_out import Facts, measure_from_boxes, measure_with_no_box
from pdmcore.training.recipes.recipe import Recipe
from pdmcore.training.recipes.suitability import require_trainable

PHASES = {
    "reading images": 7,
    "training": 47,
    "calibrating": 15,
    "training the detector": 8,
    "learning to find": 18,
    "measuring": 2,
    "measuring with no box": 3,
}
"""In their order, each with about its percentage of the time that the default Cascade takes."""

_SIGNIFICANT_DIGITS = 4  # of the figures in `model.training`


@dataclass(frozen=True, kw_only=True)
class _Trained:
    session: Session
    search: TrainedSearch
    models: list[ModelParts]  # the fold models, then the final one
    tolerance: float  # of the mean error, in model units
    point_tolerance: float  # as a share of the object's size


def train(data: Dataset, recipe: Recipe) -> bytes:
    """The contents of a new model's file."""
    monitor = Monitor(PHASES, recipe.options.progress, recipe.options.cancel)
    require_trainable(data)
    monitor.check()
    with one_blas_thread:
        warn_of_findings(data)
        session = recipe.session(data, monitor)
        trained = _train_models(recipe, session)
        if session.splits_scenes:
            # These fold models have seen every subject, so honest figures need others.
            measured = _measure(_train_models(recipe, session.with_whole_scenes()))
        else:
            measured = _measure(trained)

    search = trained.search
    facts = {
        **measured,
        "tolerance": trained.tolerance / session.basis.extent,
        "point_tolerance": trained.point_tolerance,
        **search.facts,
    }
    parts = replace(trained.models[FINAL], appearance=search.appearance)
    file = packed(session, parts, search.kind, facts)
    monitor.finish()
    return file


def packed(session: Session, parts: ModelParts, kind: str, facts: Mapping[str, object]) -> bytes:
    """The file of a model. `facts` join what every `model.training` holds."""
    data = session.data
    training = {
        "images": len(data),
        "seed": int(session.options.seed),
        **facts,
        **session.scenes.record(),
    }
    about = {
        "contours": [(contour.points, contour.closed) for contour in data.contours],
        "mirror": data.mirror,
        "point_names": data.point_names,
        "training": _rounded(training),
    }
    return encode(parts.tensors(), kind, about)


def _train_models(recipe: Recipe, session: Session) -> _Trained:
    search = with_prior(session, recipe.search(session))
    judges = recipe.judges(session, search)
    # Presence learns from the detector's mistakes, so there is a detector even if none is kept.
    detectors = recipe.detectors(session)
    searching = [
        search.parts(session, model, judges.models[model], detectors[model])
        for model in range(MODELS)
    ]
    presences = recipe.presences(session, search, searching)
    places = usual_places(session)
    models = [
        replace(searching[model], presence=presences[model], places=places[model])
        for model in range(MODELS)
    ]
    if not session.options.detector:
        models = [replace(parts, detector=None, places=None) for parts in models]
    return _Trained(
        session=session,
        search=search,
        models=models,
        tolerance=judges.tolerance,
        point_tolerance=judges.point_tolerance,
    )


def _measure(trained: _Trained) -> Facts:
    session, search = trained.session, trained.search
    fold_models = [search.load(parts) for parts in trained.models[:FOLDS]]
    facts = measure_from_boxes(session, search, fold_models, trained.tolerance)
    if session.options.detector:
        facts |= measure_with_no_box(session, fold_models)
    return facts


def _rounded(facts: Mapping[str, object]) -> dict[str, object]:
    return {
        name: float(f"{value:.{_SIGNIFICANT_DIGITS}g}") if isinstance(value, float) else value
        for name, value in facts.items()
    }
