"""Pictures of the object whose truth is known, easy and hard, with starts for fits.

A *scene* here is one such drawn picture. It is unrelated to the scenes of `shape/scenes.py`, which
are sets of similar photos.

The constants were tuned on the training images of the data sets in support/trials.py.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.training.examples.augmentation import Augmentation, augment
from pdmcore.training.examples.content import DisplacePart, Occlude
from pdmcore.training.examples.lighting import RELIGHT
from pdmcore.training.examples.starts import box_starts, jittered
from pdmcore.training.examples.variants import Rendering
from pdmcore.training.folds import FINAL
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex, longer_side, transformed


class SceneKind(IntEnum):
    """What a picture shows, and how the fits to it start."""

    PLAIN = auto()  # an object, fitted from a careless box
    OCCLUDED = auto()  # by one or two large things
    SPOTTED = auto()  # by several small ones
    DISPLACED = auto()  # one part has moved further than the shape model expects
    ASTRAY = auto()  # the start is far out
    SEARCHED = auto()  # an object and its surroundings, fitted from the detector's candidates
    MIRRORED = auto()  # the same for its mirror image, which the model is not meant to find
    EMPTY = auto()  # a made-up picture with no object
    GIVEN = auto()  # one of the backgrounds that the user has given


_PIXELS_PER_SAMPLE = 1.4
_LARGEST_WIDTH = 240  # pixels across the object
_SMALL_SHARE = 0.4  # of the objects, which are drawn smaller than the steps would like
_SMALLEST_ZOOM = 0.37
_MARGIN = 0.5  # as a share of the object's size

_NEAR_RANGE = (0.01, 0.06)  # how far off a tracker's start is, as a share of the object's size
_ASTRAY_LOG_SCALE = 0.25  # a deviation
_ASTRAY_ROTATION = 0.5  # a deviation, in radians
_ASTRAY_SHIFT = 0.22  # a deviation, as a share of the object's size


@dataclass(frozen=True, kw_only=True)
class Scene:
    """One picture. The masks are (points,)."""

    rendering: Rendering
    starts: Array  # (fits, points) in the picture
    labelled: Array
    visible: Array

    @property
    def size(self) -> float:
        """The object's longer side, in pixels."""
        return float(longer_side(self.rendering.points))

    def errors(self, fitted: Array) -> Array:
        """Of points (fits, points), as shares of the size; NaN where there is no label."""
        return np.where(self.labelled, abs(fitted - self.rendering.points) / self.size, np.nan)


class Scenes:
    """Scenes of the kinds that are fitted from starts, which `draw` makes when they are wanted.

    Args:
        counts: of each kind.
        chosen: gives each scene its example.
        each: the starts of a scene.

    Attributes:
        kinds, folds: each scene's.
    """

    def __init__(
        self,
        session: Session,
        search: TrainedSearch,
        counts: Mapping[SceneKind, int],
        chosen: Array,
        *,
        each: int,
        rng: np.random.Generator,
    ) -> None:
        self._session = session
        self._search = search
        self._chosen = chosen
        self.kinds = np.repeat(list(counts), list(counts.values()))
        self.folds = session.example_folds[chosen]
        self._starts = self._draw_starts(each, rng)
        # The more a point moves in the training shapes, the likelier it is to be displaced.
        basis = session.basis
        variances = basis.deviations**2 @ abs(basis.modes) ** 2 + np.finfo(float).tiny
        self._augmentations: dict[SceneKind, Sequence[Augmentation]] = {
            SceneKind.OCCLUDED: [Occlude(radius_range=(0.08, 0.35), most=2)],
            SceneKind.SPOTTED: [Occlude(radius_range=(0.03, 0.09), most=6)],
            SceneKind.DISPLACED: [DisplacePart(variances / variances.sum())],
        }

    def __len__(self) -> int:
        return len(self.kinds)

    def draw(self, number: int, rng: np.random.Generator) -> Scene:
        """Draws the scene of this number."""
        session, index = self._session, self._chosen[number]
        own = self._augmentations.get(self.kinds[number], ())
        rendering = drawn(session, self._search, index, rng, augmentations=own)
        labelled, visible = session.examples.masks(index)
        return Scene(
            rendering=rendering,
            starts=session.basis.points(rendering.place(self._starts[number])),
            labelled=labelled,
            visible=visible & (rendering.cover <= 0),
        )

    def _draw_starts(self, each: int, rng: np.random.Generator) -> Array:
        """(scenes, fits, terms) in the model's frame."""
        session, basis, turned = self._session, self._session.basis, self._search.turned_starts
        rows = np.repeat(self._chosen, each)
        points, rotations = session.examples.points[rows], session.rotations[rows]
        if self._search.starts_near:
            errors = basis.extent * rng.uniform(*_NEAR_RANGE, len(rows))
            starts = jittered(basis, basis.states(points), errors, rng)
        else:
            starts = box_starts(basis, points, rotations, rng, turned=turned)
        astray = np.flatnonzero(np.repeat(self.kinds == SceneKind.ASTRAY, each))
        log_scale = rng.normal(0, _ASTRAY_LOG_SCALE, len(astray))
        rotation = rng.normal(0, _ASTRAY_ROTATION if turned else 0, len(astray))
        shift = as_complex(rng.normal(0, _ASTRAY_SHIFT * basis.extent, (len(astray), 2)))
        starts[astray] = transformed(starts[astray], np.exp(log_scale + 1j * rotation), shift)
        return starts.reshape(len(self._chosen), each, -1)


def drawn(
    session: Session,
    search: TrainedSearch,
    index: int,
    rng: np.random.Generator,
    *,
    margin: float = _MARGIN,
    augmentations: Sequence[Augmentation] = (),
) -> Rendering:
    """An example at about the size that a search would like, augmented and then relit."""
    scale = min(_PIXELS_PER_SAMPLE * search.finest_scale, _LARGEST_WIDTH / session.basis.extent)
    if rng.random() < _SMALL_SHARE:
        scale *= _SMALLEST_ZOOM ** rng.random()
    rendering = session.examples.draw(index, scale=scale, margin=margin, colour=search.reads_colour)
    augment(rendering, (*augmentations, *RELIGHT), rng)
    return rendering


def examples_and_models(
    session: Session, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Examples in a random order, and the model that is to fit each.

    That is usually the example's fold model. A network's fold model is only half trained, so its
    errors are larger than the final network's will be on new photos. The final network's errors on
    its own photos are smaller. So with a network, each of the two makes half of the fits.
    """
    is_final = (rng.permutation(count) < count // 2) & (not session.folds.tested.all())
    examples = session.examples.pick(count, rng, session.folds.tested)
    examples[is_final] = session.examples.pick(int(is_final.sum()), rng)
    return examples, np.where(is_final, FINAL, session.example_folds[examples])
