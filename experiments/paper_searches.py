"""A fitter's search by itself, as the paper has it: one start, and no judge to ask for another."""

import numpy as np

from pdmcore._base.progress import Monitor
from pdmcore.evaluation import start_boxes
from pdmcore.model.fit import Fit, FitLayout
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.folds import FINAL
from pdmcore.training.methods import aam, asm, cascade
from pdmcore.training.options import AamOptions, AsmOptions, CascadeOptions
from pdmcore.training.states import as_complex
from support.scenes import mean_distance

DRAWS = 3
STARTS = 3
METHODS = {
    "aam": (aam.AamMethod, AamOptions),
    "asm": (asm.AsmMethod, AsmOptions),
    "cascade": (cascade.CascadeMethod, CascadeOptions),
}


def draws(data, n_train, n_test):
    """Seeded pairs of training and test sets. No sample is tested twice."""
    order = np.random.default_rng(0).permutation(len(data))
    rolled = (np.roll(order, -draw * n_test) for draw in range(DRAWS))
    return [(data.subset(each[n_test:][:n_train]), data.subset(each[:n_test])) for each in rolled]


def trained(kind, data, options):
    """The shape basis and the core's model."""
    method_type, options_type = METHODS[kind]
    method = method_type(options_type(**options))
    with one_blas_thread:
        session = method.session(data, Monitor(method.phases))
        search, _ = method.search(session)
    judge = PointwiseJudge.blind(session.basis.n_points, search.finest_scale, search.step_cues)
    return session.basis, search.build(session, FINAL, judge)


class Search:
    """One setting, trained on each draw. Its errors are mean point distances in pixels."""

    def __init__(self, kind, sets, **options):
        self._cases = []
        for train, test in sets:
            basis, model = trained(kind, train, options)
            self._cases += [(basis, model, test.image(i), x) for i, x in enumerate(test.shapes)]

    def floor(self):
        """The error of the shape model's nearest instances, which no search can better."""
        errors = []
        for basis, _, _, labels in self._cases:
            points = as_complex(labels[None])
            errors.append(abs(basis.points(basis.states(points)) - points).mean())
        return np.mean(errors)

    def from_labels(self):
        return self._errors(lambda labels, _: [{"start": labels}])

    def from_boxes(self):
        return self._errors(
            lambda labels, seed: [
                {"box": tuple(box)} for box in start_boxes(labels, starts=STARTS, seed=seed)
            ]
        )

    def _errors(self, starts):
        return np.array(
            [
                mean_distance(
                    Fit(model.fit(image, **start), FitLayout(len(labels), 0)).points, labels
                )
                for number, (_, model, image, labels) in enumerate(self._cases)
                for start in starts(labels, number)
            ]
        )
