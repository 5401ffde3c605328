"""The course of every training: from a method and a Dataset to a model's file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pdmcore import _core
from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.evaluation.report import Report
from pdmcore.label_checks import warn_of_findings
from pdmcore.model.file import encode
from pdmcore.model.model import Model
from pdmcore.model.parts.base import Detector
from pdmcore.model.parts.whole import Assessor, ModelParts
from pdmcore.training import held_out
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.confidence import presets
from pdmcore.training.confidence.attributes import train_attributes
from pdmcore.training.confidence.calibration import calibrated
from pdmcore.training.confidence.judge import Tolerance, blank_judges, tolerance_for, train_judges
from pdmcore.training.confidence.mining import joined, mine_mistakes
from pdmcore.training.confidence.presence import train_presence
from pdmcore.training.confidence.trials import run_searches
from pdmcore.training.detectors.places import usual_places
from pdmcore.training.folds import FINAL, FOLDS, MODELS
from pdmcore.training.method import Method
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.steps.experts import TrainedExperts
from pdmcore.training.suitability import require_trainable

_SIGNIFICANT_DIGITS = 4  # of the figures in `model.training`


@dataclass(frozen=True, kw_only=True)
class Assembly:
    """A method's trained parts."""

    method: Method
    session: Session
    search: TrainedSearch
    experts: TrainedExperts
    detectors: Sequence[Detector]
    models: list[ModelParts]  # the fold models, then the final one
    tolerance: Tolerance

    @cached_property
    def report(self) -> Report:
        """How the fold models do on the photos that they have not seen."""
        return held_out.measure(
            self.session, [Model(self.file(one)) for one in self.models[:FOLDS]]
        )

    @cached_property
    def by_question(self) -> Mapping[str, "Assembly"]:
        """An assembly for each question of `splits.py` that the data can answer.

        The first is this one. Any other is trained again on its own split, only to be measured.
        """
        session = self.session
        others = [assemble(self.method, session.measuring(split)) for split in session.splits[1:]]
        return {one.session.folds.question: one for one in (self, *others)}

    def file(self, parts: ModelParts, training: Mapping[str, object] | None = None) -> bytes:
        """The contents of a model's file."""
        data = self.session.data
        about = {
            "contours": [(contour.points, contour.closed) for contour in data.contours],
            "mirror": data.mirror,
            "point_names": data.point_names,
            "training": _rounded(training or {}),
        }
        if (start := self.session.options.start_model) and start.credits:
            about["credits"] = start.credits
        return encode(parts.tensors(), self.search.kind, about)


def train(data: Dataset, method: Method) -> bytes:
    """The contents of a new model's file."""
    monitor = Monitor(method.phases, method.options.progress, method.options.cancel)
    with one_blas_thread:
        check(data, monitor)
        file = finish(assemble(method, method.session(data, monitor)))
    monitor.finish()
    return file


def check(data: Dataset, monitor: Monitor) -> None:
    """Raises unless the data can be trained on, and warns of labels that look wrong."""
    require_trainable(data)
    monitor.check()
    warn_of_findings(data.without_depth())


def assemble(method: Method, session: Session) -> Assembly:
    """Learns every part, for each fold model and for the final one."""
    search, experts = method.search(session)
    # Presence learns from the detector's mistakes, so there is a detector even if none is kept.
    detectors = method.detectors(session)
    if method.learns_confidence:
        models, tolerance = _with_confidence(method, session, search, experts, detectors)
    else:
        blanks = blank_judges(session, search, experts)
        models = [search.parts(session, at, blanks[at], detectors[at]) for at in range(MODELS)]
        models, tolerance = list(map(presets.with_preset_confidence, models)), presets.TOLERANCE
    if not session.options.detector:
        models = [replace(one, detector=None) for one in models]
    elif method.learns_confidence and not session.whole_image:
        places = usual_places(session)
        models = [replace(one, places=own) for one, own in zip(models, places, strict=True)]
    return Assembly(
        method=method,
        session=session,
        search=search,
        experts=experts,
        detectors=detectors,
        models=models,
        tolerance=tolerance,
    )


def _with_confidence(
    method: Method,
    session: Session,
    search: TrainedSearch,
    experts: TrainedExperts,
    detectors: Sequence[Detector],
    tolerance: Tolerance | None = None,
) -> tuple[list[ModelParts], Tolerance]:
    """Each model, with the judge and the presence that this search needs."""
    blanks = blank_judges(session, search, experts)
    observers = [
        _core.Observer(search.build(session, at, blanks[at], detectors[at])) for at in range(MODELS)
    ]
    judged, on_objects = run_searches(session, search, observers)
    tolerance = tolerance or tolerance_for(session, judged)
    judges = train_judges(session, blanks, judged, tolerance)
    judges = calibrated(session, search, judges, tolerance)
    models = [search.parts(session, at, judges[at], detectors[at]) for at in range(MODELS)]
    mined = joined([on_objects, mine_mistakes(session, search, observers, tolerance.mean)])
    caution = method.caution * session.options.caution
    if search.starts_near:  # It finds nothing new, so it needs no caution.
        mined, caution = mined.without_shape_cue(), 1
    presences = train_presence(session, mined, caution=caution)
    models = [replace(one, presence=own) for one, own in zip(models, presences, strict=True)]
    return models, tolerance


def finish(assembly: Assembly, facts: Mapping[str, object] | None = None) -> bytes:
    """The final model's file, with its attributes and its figures. `facts` join those."""
    session, search = assembly.session, assembly.search
    figures = {
        question: held_out.figures(one.session, one.report, one.tolerance)
        for question, one in assembly.by_question.items()
    }
    training = {
        "images": len(session.data),
        "seed": int(session.options.seed),
        **held_out.record(figures),
        "tolerance": assembly.tolerance.mean,
        "point_tolerance": assembly.tolerance.point,
        **search.facts,
        **session.scenes.record(),
        **(facts or {}),
    }
    final = replace(assembly.models[FINAL], appearance=search.appearance)
    judge = final.judge
    if search.skips_network:
        search = search.as_tracked()
        tracked, _ = _with_confidence(
            assembly.method,
            session,
            search,
            assembly.experts,
            assembly.detectors,
            assembly.tolerance,
        )
        judge = tracked[FINAL].judge
        final = replace(final, tracking=Assessor(judge=judge, presence=tracked[FINAL].presence))
    final = replace(final, attributes=train_attributes(session, search, judge))
    return assembly.file(final, training)


def _rounded(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _rounded(inner) for name, inner in value.items()}
    return float(f"{value:.{_SIGNIFICANT_DIGITS}g}") if isinstance(value, float) else value
