"""Choosing between the Cascade and the Network, from how each does on held-out pictures."""

from dataclasses import fields

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.errors import DependencyError
from pdmcore.training import pipeline
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.examples.sources import needs_whole_image
from pdmcore.training.held_out import relative_distances
from pdmcore.training.methods.cascade import CascadeMethod
from pdmcore.training.methods.network import NetworkMethod
from pdmcore.training.options import CascadeOptions, NetworkOptions
from pdmcore.training.pipeline import Assembly

_CASCADE_SHARE = 0.2  # of the progress, if a Network follows

# A Network mends points that have gone astray, and places the others no better than a Cascade.
# This is about the error that it leaves on a hard point, as a share of the object's size.
_NETWORK_ERROR = 0.05
# A Network is tried if this share of the Cascade's error lies beyond _NETWORK_ERROR. The share is
# at most 0.14 on the sets where the Cascade is the better.
_LEAST_ASTRAY_SHARE = 0.18
_MISSED_ERROR = 0.25  # of the object's size: the most that a point counts for, found or not
_SIGNIFICANT = 2  # standard errors, by which the Cascade must beat the Network to be kept
_TINY = 1e-9  # so that an exact fit has a logarithm


def train(data: Dataset, options: CascadeOptions) -> bytes:
    """The contents of the file of whichever fitter suits the data."""
    cascade_method = CascadeMethod(options)
    monitor = Monitor(cascade_method.phases, options.progress, options.cancel)
    with one_blas_thread:
        pipeline.check(data, monitor)
        first = monitor.part(cascade_method.phases, 0, _CASCADE_SHARE)
        cascade = pipeline.assemble(cascade_method, cascade_method.session(data, first))
        kept, reason = _chosen(data, cascade, monitor)
        file = pipeline.finish(kept, {"choice": reason})
    monitor.finish()
    return file


def _chosen(data: Dataset, cascade: Assembly, monitor: Monitor) -> tuple[Assembly, str]:
    astray = astray_share(_point_errors(cascade)[0])
    standing = f"points far astray make up {astray:.0%} of its held-out error"
    if not (astray >= _LEAST_ASTRAY_SHARE or needs_whole_image(data)):
        return cascade, f"The Cascade suffices: {standing}."

    method = NetworkMethod(_for_network(cascade.session.options))
    try:
        session = method.session(data, monitor.part(method.phases, _CASCADE_SHARE, 1))
        network = pipeline.assemble(method, session)
    except DependencyError as error:
        return cascade, f"The Cascade left doubt: {standing}. It was kept, because {error}."
    question = network.session.folds.question
    is_alike = question == cascade.session.folds.question
    alike = cascade if is_alike else cascade.by_question.get(question, cascade)
    pairs = _paired_errors(alike, network)
    compared = (
        f"The Cascade left doubt: {standing}. On the same held-out pictures it was "
        f"{pairs[0].mean():.1%} of the object's size off, and a half-trained Network "
        f"{pairs[1].mean():.1%}."
    )
    # The Network that is kept has learned for twice as long as the one that was measured.
    if is_significantly_lower(*pairs):
        return cascade, f"{compared} The Cascade is significantly better, so it was kept."
    return network, f"{compared} The Cascade is not significantly better, so the Network was kept."


def astray_share(errors: Array) -> float:
    """The share of some points' errors that lies beyond what a Network would leave."""
    return float(1 - np.nanmean(np.minimum(errors, _NETWORK_ERROR)) / np.nanmean(errors))


def is_significantly_lower(errors: Array, others: Array) -> bool:
    """Whether paired errors are lower than the others, by more than chance would make them.

    Their ratios are compared, so that one or two lost fits cannot decide.
    """
    gaps = np.log((others + _TINY) / (errors + _TINY))
    if len(gaps) < 2:
        return False
    return bool(gaps.mean() > _SIGNIFICANT * gaps.std(ddof=1) / np.sqrt(len(gaps)))


def _point_errors(assembly: Assembly) -> tuple[Array, Array]:
    """Errors (fits, points) as shares of the size, from boxes and with none; and their samples."""
    report = assembly.report
    parts = [report] if report.finds is None else [report, report.finds]
    errors = np.concatenate([relative_distances(assembly.session, one) for one in parts])
    return np.minimum(errors, _MISSED_ERROR), np.concatenate([one.samples for one in parts])


def _paired_errors(first: Assembly, second: Assembly) -> Array:
    """(2, samples): each one's error on the samples that both have been tested on."""
    results = [_point_errors(first), _point_errors(second)]
    shared = np.intersect1d(results[0][1], results[1][1])
    return np.array(
        [[np.nanmean(errors[samples == one]) for one in shared] for errors, samples in results]
    )


def _for_network(options: object) -> NetworkOptions:
    """The options that the caller has changed, and the Network's own defaults for the rest."""
    values = {field.name: getattr(options, field.name) for field in fields(CascadeOptions)}
    if values["sigmas"] == CascadeOptions.sigmas:
        del values["sigmas"]
    return NetworkOptions(**values)
