"""What the page edits and the store keeps, and the checks on it as it arrives in JSON."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.data.arguments import checked_contours, checked_mirror
from pdmcore.data.contour import Contour
from pdmcore.errors import Error, InputError
from pdmcore.io import records

Json: TypeAlias = dict[str, Any]

SIGHTS = ("visible", "covered", "absent")
LEAST_POINTS = 3  # two have a pose, but no shape
_FURTHEST = 1e6  # pixels; no picture is that large


class ConflictError(Error):
    """An edit that was made to something that has since changed, as in another tab."""


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Turns a key or a type that the block does not find into an `InputError`."""
    try:
        yield
    except Error:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"this is not {what}: {error!r}") from error


def points_from(rows: Any) -> Array:
    """(points, 2), each a place in or near a picture."""
    with expecting("a list of points"):
        points = np.array(rows, float).reshape(len(rows), 2)
    if not (abs(points) < _FURTHEST).all():
        raise InputError("a point is not a number, or is far outside any picture")
    return points


@dataclass(frozen=True, kw_only=True, eq=False)
class Shape:
    """One object. An absent point keeps a place, so that it can be brought back."""

    points: Array  # (points, 2)
    sight: tuple[str, ...]  # each one of SIGHTS
    pinned: tuple[bool, ...]
    doubt: tuple[float, ...]  # each point's expected error, in pixels; 0 if it is not known
    group: str | None = None  # the subject, if imported labels gave one
    carried: Json = field(default_factory=dict)  # imported name, individual, attributes, curves

    @classmethod
    def from_json(cls, given: Any) -> Self:
        with expecting("a shape"):
            shape = cls(
                points=points_from(given["points"]),
                sight=tuple(SIGHTS[SIGHTS.index(one)] for one in given["sight"]),
                pinned=tuple(map(bool, given["pinned"])),
                doubt=tuple(np.nan_to_num(np.array(given["doubt"], float).ravel()).tolist()),
                group=str(given.get("group") or "") or None,
                carried=_checked_carried(given.get("carried") or {}),
            )
        if {len(shape.sight), len(shape.pinned), len(shape.doubt)} != {len(shape.points)}:
            raise InputError("a shape needs a sight, a pin and a doubt for each of its points")
        return shape

    @classmethod
    def of_label(cls, points: Array, visible: Array, group: str | None = None) -> Self:
        """From a Dataset's sample, in which NaN is a missing point."""
        missing = np.isnan(points[:, 0])
        return cls(
            points=np.where(missing[:, None], np.nanmean(points, axis=0), points),
            sight=tuple(np.select([missing, ~visible], ["absent", "covered"], "visible").tolist()),
            pinned=(False,) * len(points),
            doubt=(0.0,) * len(points),
            group=group,
        )

    def to_json(self) -> Json:
        fields = vars(self) | {"points": self.points.tolist()}
        return {name: value for name, value in fields.items() if value != {}}

    def settled(self) -> Self:
        """As it is accepted: every point pinned, so that a later correction moves no other."""
        return replace(self, pinned=(True,) * len(self.points), doubt=(0.0,) * len(self.points))

    @property
    def placed(self) -> Array:
        """The points, with NaN for those that are absent."""
        return np.where(np.equal(self.sight, "absent")[:, None], np.nan, self.points)

    @property
    def visible(self) -> Array:
        return np.asarray(np.equal(self.sight, "visible"))

    @property
    def has_size(self) -> bool:
        """Whether its placed points span a pixel or more, as a model needs them to."""
        placed = self.points[np.not_equal(self.sight, "absent")]
        return len(placed) > 1 and bool(np.ptp(placed, axis=0).max() >= 1)


def _checked_carried(given: Json) -> Json:
    carried: Json = {name: str(given[name]) for name in ("name", "individual") if given.get(name)}
    if attributes := given.get("attributes"):
        carried["attributes"] = {name: float(value) for name, value in attributes.items()}
    if curves := given.get("curves"):
        carried["curves"] = [points_from(curve).tolist() for curve in curves]
    return carried


@dataclass(frozen=True, kw_only=True, eq=False)
class Scheme:
    """What the points mean.

    Attributes:
        ids: a number that stays with each point when points are added, removed or moved.
            It is None until that happens. The first points have the ids `range(n_first)`.
        n_first: how many points there were before any such change; None until there is one.
        given_names: as they came with labels or a model, before any was changed on the page.
            It is None in a folder that did not record them.
    """

    names: tuple[str, ...] = ()  # one for each point; empty where it has none
    contours: tuple[Contour, ...] = ()
    mirror: tuple[int, ...] | None = None
    template: tuple[tuple[float, float], ...] = ()  # a shape to offer while there is no model
    revision: int = 0
    ids: tuple[int, ...] | None = None
    n_first: int | None = None
    given_names: tuple[str, ...] | None = ()

    @classmethod
    def from_json(cls, given: Any) -> Self:
        with expecting("a scheme of points"):
            names = tuple(map(str, given["names"]))
            contours = [Contour(one["points"], one["closed"]) for one in given["contours"]]
            scheme = cls(
                names=names,
                contours=tuple(checked_contours(contours, len(names))),
                mirror=checked_mirror(given["mirror"], len(names)),
                template=tuple(map(tuple, points_from(given["template"]).tolist())),
                revision=int(given["revision"]),
                ids=tuple(given.get("ids") or ()) or None,
                n_first=given.get("n_first"),
                given_names=None
                if given.get("given_names") is None
                else tuple(given["given_names"]),
            )
        if len(names) > _core.MAX_POINTS:
            raise InputError(f"a model can have {_core.MAX_POINTS} points, not {len(names)}")
        if len(scheme.template) != len(names):
            raise InputError("a scheme's template needs a place for each of its points")
        return scheme

    def to_json(self) -> Json:
        return vars(self) | {"contours": [vars(contour) for contour in self.contours]}

    def __len__(self) -> int:
        return len(self.names)

    @property
    def point_ids(self) -> list[int]:
        return list(self.ids or range(len(self)))

    def places_in(self, ids: Sequence[int]) -> list[int | None]:
        """Where each point lay when the points had these ids. None for one that came later."""
        return [ids.index(id) if id in ids else None for id in self.point_ids]

    def as_stated(self) -> records.Scheme:
        """As label files hold it."""
        names = [name or str(index) for index, name in enumerate(self.names)]
        return records.Scheme(
            contours=[records.Chain(contour.points, contour.closed) for contour in self.contours],
            mirror=self.mirror,
            point_names=names if any(self.names) else None,
            missing=(),  # A point at (0, 0) is as real as any other.
        )


class Scale(NamedTuple):
    """The length of one pixel."""

    length: float
    unit: str | None

    @classmethod
    def from_json(cls, given: Any) -> "Scale | None":
        if given is None:
            return None
        with expecting("a scale"):
            scale = cls(float(given[0]), str(given[1] or "").strip() or None)
        if not 0 < scale.length < np.inf:
            raise InputError("a scale must be a length above zero")
        return scale


class Mark(NamedTuple):
    """A photo's fingerprint, which identifies it whatever its name."""

    n_bytes: int
    digest: str  # of the file
    stamp: str  # of the file's times; while it stays, the digest need not be worked out again
    pixels: str | None  # the digest of the decoded pixels, which outlasts a change of the tags


@dataclass(frozen=True, kw_only=True, eq=False)
class Work:
    """All that has been done on one picture."""

    size: tuple[int, int]  # its width and height
    labels: tuple[Shape, ...] | None = None  # as last accepted; empty if it shows no object
    edits: tuple[Shape, ...] | None = None  # the shapes as edited, if not yet accepted
    skipped: bool = False
    revision: int = 0
    scale: Scale | None = None
    mark: Mark | None = None  # of a photo
    # The checksums of the imported shapes, so that each is imported once. None: not recorded.
    given: tuple[int, ...] | None = ()

    @classmethod
    def from_json(cls, given: Json) -> Self:
        def shapes(name: str) -> tuple[Shape, ...] | None:
            return None if given[name] is None else tuple(map(Shape.from_json, given[name]))

        return cls(
            size=tuple(given["size"]),
            labels=shapes("labels"),
            edits=shapes("edits"),
            skipped=given["skipped"],
            revision=given["revision"],
            scale=Scale.from_json(given.get("scale")),
            mark=Mark(*given["mark"]) if given.get("mark") else None,
            given=None if given.get("given") is None else tuple(given["given"]),
        )

    def to_json(self) -> Json:
        def listed(shapes: tuple[Shape, ...] | None) -> list[Json] | None:
            return None if shapes is None else [shape.to_json() for shape in shapes]

        return vars(self) | {"labels": listed(self.labels), "edits": listed(self.edits)}

    @property
    def state(self) -> str:
        """One of "accepted", "changed" (since it was accepted), "skipped", "begun" and "new"."""
        if self.labels is not None:
            return "accepted" if self.edits is None else "changed"
        if self.skipped:
            return "skipped"
        return "new" if self.edits is None else "begun"
