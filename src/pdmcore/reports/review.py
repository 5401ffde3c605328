"""Everything that `pdmcore modes` finds out about a set of labels."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.wording import counted
from pdmcore.data.dataset import Dataset
from pdmcore.shape.advice import Advice
from pdmcore.shape.gaps import Candidate, Gap, find_gaps
from pdmcore.shape.model import DEFAULT_VARIANCE, ShapeModel
from pdmcore.shape.model_error import estimate_model_error
from pdmcore.shape.study import MEASURES, ModelErrorStudy
from pdmcore.shape.suspects import Suspect, find_suspects

__all__ = ["Review"]

SHOWN = 8  # the most that are listed of suspects, of gaps and of images to label


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """A model-size study of some labels, with what to check and what to label next.

    `Review.of` makes one. `str()` gives the summary that `pdmcore modes` prints.

    Attributes:
        data: the labels.
        study: their cross-validated model error.
        advice: the number of modes, and whether more labels would help. None if no acceptable
            error was given.
        model: the shape model with the advised number of modes. It holds 95% of the variance if
            there is no advice, or if no number of modes is enough.
        compactness: the share of the variance in the first 0, 1, 2... modes.
        suspects: up to eight samples with a point far from where the other samples put it.
        gaps: up to eight nearly empty ranges of a mode, with shapes on both sides.
        candidates: the unlabelled images to label next. `Review.of` leaves it empty.
    """

    data: Dataset
    study: ModelErrorStudy
    advice: Advice | None
    model: ShapeModel
    compactness: Array
    suspects: list[Suspect]
    gaps: list[Gap]
    candidates: tuple[Candidate, ...] = ()

    @classmethod
    def of(
        cls,
        data: Dataset,
        *,
        max_error: float | None = None,
        mean_error: float | None = None,
        **options: Any,
    ) -> "Review":
        """Studies a set of labels. It needs no images.

        Args:
            max_error: the acceptable error of a shape's worst point, in the labels' units.
            mean_error: the acceptable mean error of a shape's points, in place of `max_error`.
            options: passed on to `pdmcore.estimate_model_error`.
        """
        study = estimate_model_error(data, **options)
        advice = None
        if max_error is not None or mean_error is not None:
            advice = study.advise(max_error=max_error, mean_error=mean_error)
        # Under another alignment the study's modes are not the model's, nor its histograms.
        same_modes = options.get("alignment", "procrustes") == "procrustes"
        shared = {name: options[name] for name in ("reflect", "groups", "seed") if name in options}
        full = ShapeModel.train(data, variance=1.0, held_out=not same_modes, **shared)
        if same_modes:
            full = replace(full, distribution=study.distribution)
        held = full.compactness
        if advice is None or advice.n_modes is None:
            count = int(held.searchsorted(DEFAULT_VARIANCE))
        else:
            count = advice.n_modes
        model = full.truncate(min(count, full.n_modes))
        suspects = find_suspects(data, count=SHOWN, seed=options.get("seed", 0))
        return cls(
            data=data,
            study=study,
            advice=advice,
            model=model,
            compactness=held,
            suspects=suspects,
            gaps=find_gaps(model)[:SHOWN],
        )

    @property
    def answer(self) -> str:
        """The advice in sentences."""
        if self.advice:
            return str(self.advice)
        count = self.model.n_modes
        curve = self.study.max_error[-1]
        error = curve[min(count, len(curve) - 1)]
        return (
            f"{DEFAULT_VARIANCE:.0%} of the variance takes {counted(count, 'mode')}, "
            f"with a maximal model error of {error:.3g}."
        )

    @property
    def method(self) -> str:
        """A sentence on how the table was measured."""
        study = self.study
        return (
            f"Errors are in the labels' units, on held-out shapes: {study.splits} splits of "
            f"{len(self.data)} shapes, {study.train_sizes[-1]} to train, "
            f"± a {study.confidence:.0%} interval."
        )

    def table(self) -> list[list[str]]:
        """A heading, and the errors for a few numbers of modes. The chosen one has an asterisk."""
        study = self.study
        chosen = self.model.n_modes
        last = study.max_error.shape[1] - 1
        counts = {0, chosen // 4, chosen // 2, chosen - 1, chosen, chosen + 1, 2 * chosen, last}
        # Three significant figures of the error that matters, and as many decimals elsewhere.
        scale = max(study.max_error[-1, min(chosen, last)], 0.01 * study.max_error.max(), 1e-12)
        digits = max(2 - int(np.floor(np.log10(scale))), 0)
        rows = [["modes", "variance", "mean error", "maximal error", "95% of maxima"]]
        for k in sorted(counts & set(range(last + 1))):
            errors = [
                f"{study.error(name)[-1, k]:.{digits}f} ± {study.interval(name)[-1, k]:.{digits}f}"
                for name in MEASURES
            ]
            label = f"* {k}" if k == chosen else str(k)
            share = self.compactness[min(k, len(self.compactness) - 1)]
            tail = study.max_error_95[-1, k]
            rows.append([label, f"{share:.1%}", *errors, f"{tail:.{digits}f}"])
        return rows

    def to_dict(self) -> dict[str, Any]:
        """The findings as plain values for JSON. Modes count from 0."""
        study = self.study
        return {
            "answer": self.answer,
            **(asdict(self.advice) if self.advice else {"n_modes": self.model.n_modes}),
            "splits": study.splits,
            "train_sizes": study.train_sizes.tolist(),
            **{f"{name}_error": study.error(name).tolist() for name in MEASURES},
            **{f"{name}_interval": study.interval(name).tolist() for name in MEASURES},
            "max_error_95": study.max_error_95.tolist(),
            "limit_cost": study.limit_cost().tolist(),
            "observed_limits": self.model.distribution.limits().tolist(),
            "compactness": self.compactness.tolist(),
            "suspects": [
                _fields(one, "name", "point", "distance", "score") for one in self.suspects
            ],
            "gaps": [_fields(gap, "mode", "low", "high", "beyond") for gap in self.gaps],
            "label_next": [
                _fields(one, "name", "index", "distance") | {"mode": one.gap.mode}
                for one in self.candidates
            ],
        }

    def __str__(self) -> str:
        rows = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [self.answer, "", *("  ".join(map(str.rjust, row, widths)) for row in rows)]
        lines += ["", self.method]
        if self.candidates:
            lines.append("Label next: " + ", ".join(one.name for one in self.candidates))
        return "\n".join(lines)


def _fields(item: Suspect | Gap | Candidate, *names: str) -> dict[str, Any]:
    return {name: getattr(item, name) for name in names}
