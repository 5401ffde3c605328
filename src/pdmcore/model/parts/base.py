"""How a record becomes the named tensors of a model file."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.file import Exact, Tensors
from pdmcore.shape.model import ShapeModel


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """A record whose fields are arrays, numbers, names or further parts; None is left out.

    Where a field can hold several kinds of part, each class has a `kind`. Its tensors are stored
    under that name, which tells the core how to read them.
    """

    kind: ClassVar[str | None] = None

    def tensors(self) -> Tensors:
        """The fields by name, in the form that `encode` takes."""
        own = {field.name: _stored(getattr(self, field.name)) for field in fields(self)}
        return own if self.kind is None else {self.kind: own}

    @classmethod
    def read(cls, tensors: Mapping[str, Array], prefix: str) -> Self:
        """The part that a file holds under `prefix`, if its fields hold no further parts."""
        readers: dict[object, Any] = {str: _as_text, int: int}
        return cls(
            **{
                field.name: readers.get(field.type, np.asarray)(tensors[prefix + field.name])
                for field in fields(cls)
            }
        )


class Step(Part):
    """One step of a fit."""


class Judge(Part):
    """Gives a fit its confidence, and each point its uncertainty."""


class Detector(Part):
    """Proposes where objects may be."""


def _as_text(name: Array) -> str:
    return name.tobytes().decode(errors="replace")


def _stored(value: object) -> object:
    if isinstance(value, str):
        return np.frombuffer(value.encode(), np.uint8)
    if isinstance(value, Part):
        return value.tensors()
    if isinstance(value, ShapeModel):
        return Exact(value.to_arrays())
    if isinstance(value, tuple):
        return [_stored(item) for item in value]
    return value
