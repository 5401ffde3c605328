"""The rules by which an edit from the page changes the work on a picture."""

from dataclasses import dataclass, replace
from typing import Any, Self

from pdmcore.annotate.records import LEAST_POINTS, ConflictError, Scheme, Shape, Work, expecting
from pdmcore.errors import InputError

_ACTIONS = ("edit", "accept", "skip")


@dataclass(frozen=True, kw_only=True)
class Edit:
    action: str  # one of _ACTIONS
    revision: int  # of the work that the page had
    shapes: tuple[Shape, ...]
    scheme: Scheme | None  # if it was changed too, with the revision that the page had

    @classmethod
    def from_json(cls, given: Any) -> Self:
        with expecting("an edit"):
            return cls(
                action=_ACTIONS[_ACTIONS.index(given["action"])],
                revision=int(given["revision"]),
                shapes=tuple(map(Shape.from_json, given["shapes"])),
                scheme=Scheme.from_json(given["scheme"]) if given.get("scheme") else None,
            )

    def new_scheme(self, scheme: Scheme, *, count_is_fixed: bool) -> Scheme | None:
        """The scheme after this edit, or None if it stays as it is."""
        if self.scheme is None:
            return None
        if self.scheme.revision != scheme.revision:
            raise ConflictError("the points were changed in another tab")
        if count_is_fixed and len(self.scheme) != len(scheme):
            raise ConflictError(f"there are labels of {len(scheme)} points, so that number stays")
        return replace(
            self.scheme,
            revision=scheme.revision + 1,
            ids=scheme.ids,
            n_first=scheme.n_first,
            given_names=scheme.given_names,
        )

    def new_work(self, work: Work, n_points: int) -> Work:
        """The work after this edit. Only accepting ever changes its labels."""
        if self.revision != work.revision:
            raise ConflictError("this picture was changed in another tab")
        if any(len(shape.points) != n_points for shape in self.shapes):
            raise ConflictError(f"a shape has {n_points} points here")
        work = replace(work, revision=work.revision + 1, skipped=self.action == "skip")
        if self.action == "skip":
            return work
        if self.action == "edit":
            is_as_accepted = work.labels is not None and _same(self.shapes, work.labels)
            return replace(work, edits=None if is_as_accepted else self.shapes)
        if self.shapes and n_points < LEAST_POINTS:
            raise InputError(f"a shape needs {LEAST_POINTS} points or more")
        if any(set(shape.sight) == {"absent"} for shape in self.shapes):
            raise InputError("every point of an object is absent: delete the object")
        return replace(work, labels=tuple(shape.settled() for shape in self.shapes), edits=None)


def _same(first: tuple[Shape, ...], second: tuple[Shape, ...]) -> bool:
    return [shape.to_json() for shape in first] == [shape.to_json() for shape in second]
