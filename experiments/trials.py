"""Fits from a box, beside dlib

Every system is trained on the same folds, and starts from the same boxes. An error is the mean
distance of the points, and failures count in it. The difference from the better dlib is paired by
picture, and has its 95% interval. Training is in seconds of processor time.
"""

import numpy as np
from scipy import stats

from experiments.tables import Table
from support.peers.dlib_peer import Dlib
from support.systems import Pdmcore, trained
from support.trials import SETS, Trials

CONFIDENCE = 0.95


def errors_of(system, trials):
    """(pictures, starts), over all the folds."""

    def fit(image, box):
        return system.points(system.call(*system.arguments(image, box)))

    errors = []
    for fold in trials.folds:
        trained(system, fold.train)
        errors.extend(trials.errors(fit, fold))
    return np.array(errors)


def difference(errors, others):
    gaps = (errors - others).mean(axis=1)  # The starts of one picture are not independent.
    margin = stats.sem(gaps) * stats.t.ppf((1 + CONFIDENCE) / 2, len(gaps) - 1)
    return f"{gaps.mean():+.2f} ± {margin:.2f}"


def run(options):
    for trials in map(Trials, options.sets or SETS):
        qualities = ("fast", "accurate") if trials.name == "lfpw" else ()
        own = [
            Pdmcore(),
            *(Pdmcore(quality=one) for one in qualities),
            *map(Pdmcore, ("asm", "aam")),
        ]
        peers = [] if options.alone else [Dlib("default"), Dlib("small")]
        errors = {system: errors_of(system, trials) for system in own + peers}
        reference = min(peers or own, key=lambda system: errors[system].mean())
        rows = [
            [
                system.name,
                trials.summary(errors[system]),
                "" if system is reference else difference(errors[system], errors[reference]),
                f"{system.size / 1e6:.2f}",
                f"{system.train_seconds:.0f}",
            ]
            for system in errors
        ]
        header = ["system", "mean / median / failed", f"less {reference.name}", "MB", "training, s"]
        yield Table(f"`{trials.name}`, in {trials.unit}:", header, rows)
