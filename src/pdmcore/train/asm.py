"""Training the active shape model: local models of each landmark, at several resolutions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.contour import Contour
from pdmcore.errors import InputError
from pdmcore.model_file import Tensors
from pdmcore.progress import progress_bar
from pdmcore.train.assembly import Search, assemble
from pdmcore.train.examples import FOLDS
from pdmcore.train.experts import train_experts
from pdmcore.train.ridge import without_each
from pdmcore.train.session import Session
from pdmcore.train.starts import jittered

COARSEST = 18  # samples across the object
FINEST = 200
PROFILE_SCENES = 320
SHRINK = 0.2
ACROSS, ALONG = 0.5, 0.05
STRIDE = 0.02
PATCH_TRUST = 0.5
FLOOR = 1.0
MODE_DETAIL = 0.5
JITTER = 0.3
ITER = 4


@dataclass(frozen=True)
class Plan:
    """The options of `ASM.train`."""

    descriptor: str
    profile_length: int
    colour: bool
    levels: int | None
    iterations: int | Sequence[int] | None


def train(data, options, plan):
    session = Session(data, options, examples=600, colour=plan.colour)
    return assemble(session, train_search(session, "both" if plan.descriptor == "auto" else plan.descriptor, plan.profile_length, plan.levels, plan.iterations))


def train_search(session, descriptor, profile_length, levels, iterations):
    space = session.space
    chains = _chains(session.data.contours)
    if descriptor == "profile" and not len(chains):
        raise InputError("profiles need contours, and these labels have none: use descriptor='patch'")
    finest = float(np.clip(session.examples.native_scale * space.extent / 2, 2.5 * COARSEST, FINEST))
    count = levels or int(np.ceil(np.log(finest / COARSEST) / np.log(1.8))) + 1
    scales = np.geomspace(finest, COARSEST, count)[::-1] / space.extent
    steps: list[list[Tensors]] = [[] for _ in range(FOLDS + 1)]
    for scale in progress_bar(scales.tolist(), "training levels", session.options.progress):
        modes = int((space.deviations / np.sqrt(space.n_points) * scale > MODE_DETAIL * 0.2).sum())
        level = [{"scale": scale, "modes": modes, "iterations": iterations or ITER} for _ in steps]
        wanted = space.spread_points(1.5 / scale, space.n_points)
        on_contours = chains[np.isin(chains[:, 1], wanted)] if descriptor != "patch" else chains[:0]
        if len(on_contours):
            for own, profiles in zip(level, _profiles(session, scale, on_contours, profile_length), strict=True):
                own["profiles"] = profiles
        others = wanted if descriptor == "both" else np.setdiff1d(wanted, on_contours[:, 1])
        if len(others):
            for own, patches in zip(level, _patches(session, scale, others), strict=True):
                own["patches"] = patches
        for version, own in zip(steps, level, strict=True):
            version.append({"asm": own})
    return Search("asm", steps, max(0, count - 2), scales[-1], descriptor != "patch", {"descriptor": descriptor})


def _chains(contours: Sequence[Contour]) -> Array:
    """Rows of a point's neighbour, the point and its other neighbour; at an open end, itself."""
    chains = {}
    for contour in contours:
        points = contour.points
        padded = (points[-1], *points, points[0]) if contour.closed and len(points) > 2 else (points[0], *points, points[-1])
        chains |= {point: padded[at : at + 3] for at, point in enumerate(points)}
    return np.array(list(chains.values()), int).reshape(-1, 3)


def _profiles(session: Session, scale: float, chains: Array, length: int) -> list[Tensors]:
    """The mean and the whitening of each landmark's profile, in each version."""
    examples, space, rng = session.examples, session.detailed, session.rng
    part = {"scale": scale, "chains": chains, "planes": 3 if examples.colour else 1, "length": 2 * length + 1, "floor": FLOOR}
    chosen = np.resize(rng.permutation(len(examples)), PROFILE_SCENES)
    states = jittered(space, np.repeat(space.states(examples.points[chosen]), 2, axis=0), JITTER / scale, rng)
    sampler = space.sampler(profiles=part)
    rows = examples.measure(sampler.profiles, states.reshape(len(chosen), 2, -1), scale, (length + 6) / scale, chosen, covered=False, colour=True)
    folds = np.repeat(examples.fold[chosen], 2)
    values = rows.reshape(len(folds), len(chains), -1).transpose(1, 0, 2).astype(float)
    parts = [values[:, folds == fold] for fold in range(FOLDS)]
    counts = np.maximum(without_each(np.array([own.shape[1] for own in parts])), 1)[:, None, None]
    means = without_each(np.array([own.sum(axis=1) for own in parts])) / counts
    covariances = without_each(np.array([own.transpose(0, 2, 1) @ own for own in parts])) / counts[..., None]
    covariances -= means[..., None] * means[..., None, :]
    size = values.shape[-1]
    typical = np.trace(covariances, axis1=-2, axis2=-1)[..., None, None] / size
    covariances += (SHRINK * typical + 1e-6) * np.eye(size)
    whitening = np.linalg.inv(np.linalg.cholesky(covariances))
    # Scaled so that the median true match costs 1, when held out.
    costs = [np.square((own - means[fold, :, None]) @ whitening[fold].transpose(0, 2, 1)).sum(axis=-1) for fold, own in enumerate(parts)]
    whitening /= np.sqrt(np.median(np.hstack(costs), axis=1) + 1e-3)[:, None, None]
    trust = {"across": ACROSS * scale**2, "along": ALONG * scale**2, "stride_cost": STRIDE}
    lower = np.tril_indices(size)
    return [part | trust | {"means": mean, "whitening": own[:, *lower]} for mean, own in zip(means, whitening, strict=True)]


def _patches(session: Session, scale: float, points: Array) -> list[Tensors]:
    """Experts as measurements: the prior that their regression absorbed is taken out again.

    An expert on a straight edge then has no precision along it, and leaves that to the shape model.
    """
    experts = train_experts(session, scale, points, covers=False)
    posterior, prior = np.linalg.inv(experts.residual), np.linalg.inv(experts.prior)
    strengths, axes = np.linalg.eigh(posterior - prior)
    strengths = np.maximum(strengths, 0.05 * np.trace(prior, axis1=1, axis2=2)[:, None])
    precision = axes * strengths[:, None] @ axes.transpose(0, 2, 1)
    unbias = np.linalg.solve(precision, posterior)
    packed = PATCH_TRUST * precision[:, [0, 0, 1], [0, 1, 1]]
    return [experts.tensors(version, unbias) | {"precisions": packed} for version in range(FOLDS + 1)]
