"""Training the active shape model: local models of each landmark, at several resolutions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.contour import Contour
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.model_file import Tensors
from pdmcore.progress import progress_bar
from pdmcore.train.assembly import Search, assemble
from pdmcore.train.examples import FOLDS
from pdmcore.train.experts import train_experts
from pdmcore.train.ridge import without_each
from pdmcore.train.session import Session
from pdmcore.train.starts import jittered
from pdmcore.training_options import Options

# These were chosen on splits of the trials' training images.
_EXAMPLES = 600
# The levels' widths, in samples across the object, and the most that one exceeds the last by.
_WIDTHS, _LEVEL_RATIO = (18, 170), 1.8
_ITERATIONS = 4
# A level uses the modes that move the points by more than this many samples, and the landmarks that
# are further apart than this.
_LEAST_MODE, _LEAST_GAP = 0.1, 1.5
_PROFILE_SCENES, _PROFILE_JITTER = 320, 0.3  # samples
_PROFILE_FLOOR = 1.0  # grey levels of slope, below which a profile is not normalised up
_SHRINKAGE = 0.2  # added to a profile's covariance, relative to its mean variance
# A match's precision across and along its contour, per squared sample, and the cost of a long move.
_ACROSS, _ALONG, _STRIDE_COST = 0.5, 0.05, 0.02


@dataclass(frozen=True)
class Plan:
    """The options of `ASM.train`."""

    descriptor: str
    profile_length: int
    colour: bool
    levels: int | None
    iterations: int | Sequence[int] | None


def train(data: Dataset, options: Options, plan: Plan) -> bytes:
    """The model file of an ASM."""
    profiled = plan.descriptor != "patch" and bool(getattr(data, "contours", None))
    session = Session(data, options, examples=_EXAMPLES, colour=plan.colour and profiled)
    space, chains = session.space, _chains(data.contours)
    if plan.descriptor == "profile" and not profiled:
        raise InputError(
            "profiles need contours, and these labels have none: use descriptor='patch'"
        )
    finest = float(
        np.clip(session.examples.native_scale * space.extent / 2, 2.5 * _WIDTHS[0], _WIDTHS[1])
    )
    count = plan.levels or int(np.ceil(np.log(finest / _WIDTHS[0]) / np.log(_LEVEL_RATIO))) + 1
    scales = (np.geomspace(finest, _WIDTHS[0], count)[::-1] / space.extent).tolist()
    iterations = np.broadcast_to(plan.iterations or _ITERATIONS, count)
    steps: list[list[Tensors]] = [[] for _ in range(FOLDS + 1)]
    for level, scale in enumerate(progress_bar(scales, "training", options.progress)):
        wanted = space.spread_points(_LEAST_GAP / scale, space.n_points)
        on_contours = chains[
            np.isin(chains[:, 1], wanted)
            & profiled
            & (plan.descriptor != "auto" or level == count - 1)
        ]
        others = np.setdiff1d(wanted, on_contours[:, 1]) if plan.descriptor == "profile" else wanted
        parts = {}
        if len(on_contours):
            parts["profiles"] = _profiles(session, scale, on_contours, plan.profile_length)
        if len(others):
            parts["patches"] = _patches(session, scale, others)
        modes = int((space.deviations / np.sqrt(space.n_points) * scale > _LEAST_MODE).sum())
        shared = {"scale": scale, "modes": modes, "iterations": iterations[level]}
        for version, own in enumerate(steps):
            own.append({"asm": shared | {name: part[version] for name, part in parts.items()}})
    facts = {"descriptor": plan.descriptor, "levels": count}
    return assemble(
        session,
        Search(
            "asm", steps, max(0, count - 2), scales[-1], session.examples.colour, facts, wary=True
        ),
    )


def _chains(contours: Sequence[Contour]) -> Array:
    """Rows of a point's neighbour, the point and its other neighbour; at an open end, itself."""
    chains: dict[int, tuple[int, ...]] = {}
    for contour in contours:
        points = contour.points
        padded = (
            (points[-1], *points, points[0])
            if contour.closed and len(points) > 2
            else (points[0], *points, points[-1])
        )
        chains |= {point: padded[at : at + 3] for at, point in enumerate(points)}
    return np.array(list(chains.values()), np.int64).reshape(-1, 3)


def _profiles(session: Session, scale: float, chains: Array, length: int) -> list[Tensors]:
    """The mean and the whitening of each landmark's profile, in each version."""
    examples, space, rng = session.examples, session.detailed, session.rng
    part = {
        "scale": scale,
        "chains": chains,
        "planes": 3 if examples.colour else 1,
        "length": 2 * length + 1,
        "floor": _PROFILE_FLOOR,
    }
    chosen = examples.pick(_PROFILE_SCENES)
    states = jittered(
        space,
        np.repeat(space.states(examples.points[chosen]), 2, axis=0),
        _PROFILE_JITTER / scale,
        rng,
    )
    sampler = space.sampler(profiles=part)
    rows = examples.measure(
        sampler.profiles,
        states.reshape(len(chosen), 2, -1),
        scale,
        (length + 6) / scale,
        chosen,
        covered=False,
        colour=True,
    )
    folds = np.repeat(examples.fold[chosen], 2)
    values = rows.reshape(len(folds), len(chains), -1).transpose(1, 0, 2).astype(float)
    parts = [values[:, folds == fold] for fold in range(FOLDS)]
    counts = np.maximum(without_each(np.array([own.shape[1] for own in parts])), 1)[:, None, None]
    means = without_each(np.array([own.sum(axis=1) for own in parts])) / counts
    covariances = (
        without_each(np.array([own.transpose(0, 2, 1) @ own for own in parts])) / counts[..., None]
    )
    covariances -= means[..., None] * means[..., None, :]
    size = values.shape[-1]
    typical = np.trace(covariances, axis1=-2, axis2=-1)[..., None, None] / size
    covariances += (_SHRINKAGE * typical + 1e-6) * np.eye(size)
    whitening = np.linalg.inv(np.linalg.cholesky(covariances))
    # Scaled so that the median true match costs 1, when held out.
    costs = [
        np.square((own - means[fold, :, None]) @ whitening[fold].transpose(0, 2, 1)).sum(axis=-1)
        for fold, own in enumerate(parts)
    ]
    whitening /= np.sqrt(np.median(np.hstack(costs), axis=1) + 1e-3)[:, None, None]
    trust = {"across": _ACROSS * scale**2, "along": _ALONG * scale**2, "stride_cost": _STRIDE_COST}
    lower = np.tril_indices(size)
    return [
        part | trust | {"means": mean, "whitening": own[:, *lower]}
        for mean, own in zip(means, whitening, strict=True)
    ]


def _patches(session: Session, scale: float, points: Array) -> list[Tensors]:
    experts = train_experts(session, scale, points, covers=False)
    precisions = {"precisions": experts.movers.precisions[:, [0, 0, 1], [0, 1, 1]]}
    return [experts.tensors(version, unbiased=True) | precisions for version in range(FOLDS + 1)]
