"""Laying texture pixels over the mean shape's triangles."""

from dataclasses import dataclass

import numpy as np

from pdmcore import mesh
from pdmcore.arrays import Array
from pdmcore.errors import InputError
from pdmcore.model_file import Tensors
from pdmcore.train.descriptors import CONTRAST_FLOOR
from pdmcore.train.session import Session
from pdmcore.train.space import corners

CHANNELS = {"grey": 1, "colour": 3, "gradient": 8}
# A gradient pixel is a blurred cell, which pools several samples.
_SAMPLES_PER_GRADIENT_PIXEL = 2.0
# The triangles must cover this share of a square on the object's longer side.
_LEAST_AREA = 0.002


@dataclass(frozen=True)
class Texture:
    """A texture's tensors, and its pixels' places in the model's frame, `spacing` apart."""

    tensors: Tensors
    pixels: Array
    spacing: float

    def subset(self, kept: Array) -> "Texture":
        """The texture of some of the pixels, whose indices rise."""
        fewer = {
            "places": self.tensors["places"][kept],
            "ends": np.searchsorted(kept, self.tensors["ends"]),
        }
        return Texture(self.tensors | fewer, self.pixels[kept], self.spacing)


class Mesh:
    """The triangles of the mean shape."""

    def __init__(self, session: Session) -> None:
        self.points = session.space.mean
        flat = np.linalg.svd(session.space.model.mean, compute_uv=False)[-1] < _LEAST_AREA
        self.triangles = (
            np.zeros((0, 3), int) if flat else mesh.triangulate(self.points, session.data.contours)
        )
        self.area = mesh.area(self.points, self.triangles)
        if self.area < _LEAST_AREA * session.space.extent**2:
            raise InputError(
                "an AAM needs an area to take its texture from, and these points lie on a line"
            )

    def texture(
        self, kind: str, spacing: float, band: float = 0, scale: float | None = None
    ) -> Texture:
        """Pixels `spacing` apart, in the triangles and within `band` of them, in model units."""
        low, high = corners(self.points)
        x = np.arange(low.real - band + spacing / 2, high.real + band + spacing / 2, spacing)
        y = np.arange(low.imag - band + spacing / 2, high.imag + band + spacing / 2, spacing)
        pixels = (x + 1j * y[:, None]).ravel()
        owner, u, v = mesh.locate(self.points, self.triangles, pixels)
        offsets, outside = np.zeros(len(pixels), complex), owner < 0
        if band > 0:
            owner[outside], u[outside], v[outside], offsets[outside] = mesh.nearest_edge(
                self.points, self.triangles, pixels[outside]
            )
        kept = np.flatnonzero((owner >= 0) & (abs(offsets) <= band))
        kept = kept[np.argsort(owner[kept], kind="stable")]
        tensors = {
            "channels": CHANNELS[kind],
            "scale": scale or (_SAMPLES_PER_GRADIENT_PIXEL if kind == "gradient" else 1) / spacing,
            "band": float(band),
            "floor": CONTRAST_FLOOR,
            "triangles": self.triangles,
            "ends": np.cumsum(np.bincount(owner[kept], minlength=len(self.triangles))),
            "places": np.stack([u, v, offsets.real, offsets.imag], axis=1)[kept],
        }
        return Texture(tensors, pixels[kept], spacing)

    def texture_of(self, kind: str, pixels: float) -> Texture:
        """A texture of about this many pixels, all in the triangles."""
        return self.texture(kind, np.sqrt(self.area / pixels))
