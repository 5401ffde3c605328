"""How a record becomes the named tensors of a model file."""

from dataclasses import dataclass, fields
from typing import ClassVar

from pdmcore.model.file import Exact, Tensors
from pdmcore.shape.model import ShapeModel


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """A record whose fields are arrays, numbers, further parts, or None for what is left out.

    Where a field can hold several kinds of part, each class has a `kind`. Its tensors are stored
    under that name, which tells the core how to read them.
    """

    kind: ClassVar[str | None] = None

    def tensors(self) -> Tensors:
        """The fields by name, in the form that `encode` takes."""
        own = {field.name: _stored(getattr(self, field.name)) for field in fields(self)}
        return own if self.kind is None else {self.kind: own}


class Step(Part):
    """One step of a fit."""


class Judge(Part):
    """Gives a fit its confidence, and each point its uncertainty."""


class Detector(Part):
    """Proposes where objects may be."""


def _stored(value: object) -> object:
    if isinstance(value, Part):
        return value.tensors()
    if isinstance(value, ShapeModel):
        return Exact(value.to_arrays())
    if isinstance(value, tuple):
        return [_stored(item) for item in value]
    return value
